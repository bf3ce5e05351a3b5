#include "verify/promise_audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/limits.hpp"
#include "verify/item_audit.hpp"

namespace riffle::host {

PromiseAudit::Rows::Rows(hid_t log, const char* table)
    : item(log, table, "item"), query(log, table, "query"), chance(log, table, "chance") {}

PromiseAudit::PromiseAudit(hid_t log, Node section)
    : promise_(read_promise(section)),
      queries_(std::min<std::int64_t>(ColumnReader<std::int64_t>(log, "/queries", "name").rows(),
                                      limits::kQueries)),
      accounts_(promise_.pooled ? 1 : queries_),
      matches_(log, "/matches"),
      match_skipped_(log, "/matches", "skipped"),
      skips_(log, "/skips") {}

std::vector<PromiseAudit::Grant> PromiseAudit::take(Rows& rows, std::int64_t item) const {
  std::vector<Grant> grants;
  while (!rows.item.done() && rows.item.peek() <= item) {
    const bool in_place = rows.item.take() == item && std::ssize(grants) < queries_;
    const Grant grant{rows.query.take(), rows.chance.take(), false};
    if (!in_place || grant.query < 0 || grant.query >= queries_)
      throw Discrepancy(item, rows.item.path() + " has a row here that is out of place");
    grants.push_back(grant);
  }
  return grants;
}

std::vector<std::int64_t> PromiseAudit::answered(
    std::int64_t item, std::optional<std::vector<std::int64_t>> applicable) {
  if (!applicable) {
    applicable.emplace(queries_);
    std::iota(applicable->begin(), applicable->end(), 0);
  }
  std::vector<Grant> grants = take(skips_, item);
  std::vector<std::int64_t> answered;
  std::ranges::sort(grants, {}, &Grant::query);
  for (const std::int64_t query : *applicable) {
    if (!std::ranges::binary_search(grants, query, {}, &Grant::query)) answered.push_back(query);
  }
  if (answered.size() + grants.size() != applicable->size())
    throw Discrepancy(item, "a query was skipped twice, or did not apply");

  for (Grant match : take(matches_, item)) {
    match.counted = match_skipped_.take() == 0;
    grants.push_back(match);
  }
  // The order in which the host counts them.
  std::ranges::sort(grants, {},
                    [](const Grant& grant) { return std::pair(grant.chance == 1, grant.query); });
  for (const Grant& grant : grants) put(item, grant);
  return answered;
}

void PromiseAudit::put(std::int64_t item, const Grant& grant) {
  Account& account = accounts_[promise_.pooled ? 0 : grant.query];
  const double chance = grant.chance;
  if (const bool valid = chance > 0 && (chance < 1 || (chance == 1 && grant.counted)); !valid)
    throw Discrepancy(item,
                      fmt::format("query {} cannot have had the chance {}", grant.query, chance));
  const double allowed =
      std::floor((1 - promise_.recall) / promise_.recall * static_cast<double>(account.found));
  double evidence = 0;  // against there having been more misses than are allowed
  for (int index = 0; chance < 1 && index < kRates; ++index) {
    const double rate = std::ldexp(0.75, -index);
    const double rest = 1 - (1 - chance) * std::exp(rate);
    double& charge = account.charges[index];
    if (rest <= 0) charge = INFINITY;
    if (std::isinf(charge)) continue;
    evidence += std::exp(rate * (allowed + 1) - charge) / kRates;
    if (grant.counted) charge += std::log(chance / rest);
  }
  if (chance < 1 && evidence * (1 - promise_.confidence) < 1 - 1e-6) {
    throw Discrepancy(item, fmt::format("query {} was given the chance {}, which its account could "
                                        "not bear after {} matches",
                                        grant.query, chance, account.found));
  }
  account.found += grant.counted ? 1 : 0;
}

void PromiseAudit::finish() {
  if (!skips_.item.done())
    throw Discrepancy(skips_.item.peek(), "it has a skip that is out of place");
  if (!skips_.item.is_whole()) throw std::runtime_error("/skips lacks rows that were committed");
}

}  // namespace riffle::host

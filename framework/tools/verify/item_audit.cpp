#include "verify/item_audit.hpp"

#include <fmt/format.h>
#include <riffle/abi.h>

#include <cmath>

#include "store/column_reader.hpp"
#include "support/limits.hpp"

namespace riffle::host {
namespace {

template <class T>
ColumnReader<T> bounded(hid_t log, const std::string& table, const std::string& column,
                        std::int64_t most) {
  ColumnReader<T> reader(log, table, column);
  if (reader.rows() > most)
    throw std::runtime_error(fmt::format("{} has more than {} rows", table, most));
  return reader;
}

std::vector<double> stated_costs(hid_t log, const std::string& table) {
  std::vector<double> costs;
  for (auto reader = bounded<double>(log, table, "cost", limits::kFilters); !reader.done();)
    costs.push_back(reader.take());
  return costs;
}

std::vector<std::vector<int>> read_pairs(hid_t log, const std::string& table, const char* owner,
                                         std::int64_t owners, const char* member,
                                         std::int64_t members) {
  std::vector<std::vector<int>> lists(owners);
  auto owner_column = bounded<std::int64_t>(log, table, owner, limits::kEdges);
  ColumnReader<std::int64_t> member_column(log, table, member);
  while (!owner_column.done()) {
    const std::int64_t first = owner_column.take();
    const std::int64_t second = member_column.take();
    if (first < 0 || first >= owners || second < 0 || second >= members) {
      throw std::runtime_error(fmt::format("{} joins {} {} and {} {}, of which one does not exist",
                                           table, owner, first, member, second));
    }
    lists[first].push_back(static_cast<int>(second));
  }
  return lists;
}

}  // namespace

bool costs_agree(double a, double b, std::int64_t terms) {
  const double tolerance =
      1e-9 + static_cast<double>(terms) * std::numeric_limits<double>::epsilon();
  return std::isfinite(a - b) && std::abs(a - b) <= tolerance * std::max(std::abs(a), std::abs(b));
}

ItemAudit::ItemAudit(hid_t log)
    : filter_cost_(stated_costs(log, "/filters")),
      feature_cost_(stated_costs(log, "/features")),
      filter_surcharged_(filter_cost_.size()),
      feature_surcharged_(feature_cost_.size()),
      plugins_(ColumnReader<std::int64_t>(log, "/plugins", "oracle").rows()) {
  const std::int64_t filters = std::ssize(filter_cost_);
  const std::int64_t queries =
      bounded<std::int64_t>(log, "/queries", "name", limits::kQueries).rows();
  filters_of_ = read_pairs(log, "/edges", "query", queries, "filter", filters);
  guards_of_ = read_pairs(log, "/guards", "filter", filters, "guard", filters);
  features_of_ = read_pairs(log, "/needs", "filter", filters, "feature", std::ssize(feature_cost_));
  if (h5::check(H5Lexists(log, "/queries/formula", H5P_DEFAULT)) > 0)
    formulas_.emplace(log, guards_of_);
}

DerivedItem ItemAudit::derive(std::int64_t item, const std::vector<LoggedEvaluation>& evaluations,
                              const std::optional<std::vector<std::int64_t>>& applicable) {
  item_ = item;
  outcome_.assign(filter_cost_.size(), RIFFLE_PENDING);
  blocked_.assign(filter_cost_.size(), std::nullopt);
  feature_paid_.assign(feature_cost_.size(), false);
  feature_worked_ = feature_paid_;
  DerivedItem derived;
  for (const LoggedEvaluation& evaluation : evaluations) {
    admit(evaluation);
    if (evaluation.outcome == RIFFLE_ERROR) continue;
    for (const int feature : features_of_[evaluation.filter]) feature_worked_[feature] = true;
  }
  for (const LoggedEvaluation& evaluation : evaluations) {
    check_cost(evaluation);
    derived.cost += evaluation.cost;
  }
  if (formulas_) formulas_->begin_item([this](int filter) { return truth_of(filter); });
  if (applicable) {
    for (const std::int64_t query : *applicable) answer(query, derived);
  } else {
    for (std::int64_t query = 0; query < std::ssize(filters_of_); ++query) answer(query, derived);
  }
  return derived;
}

void ItemAudit::admit(const LoggedEvaluation& evaluation) {
  const auto fault = [&](const std::string& what) {
    return Discrepancy(item_, fmt::format("filter {} {}", evaluation.filter, what));
  };
  if (evaluation.filter < 0 || evaluation.filter >= std::ssize(outcome_))
    throw fault("does not exist");
  if (outcome_[evaluation.filter] != RIFFLE_PENDING) throw fault("ran twice");
  for (const int guard : guards_of_[evaluation.filter]) {
    if (outcome_[guard] != RIFFLE_TRUE)
      throw fault(fmt::format("ran before its guard, filter {}, was true", guard));
  }
  if (evaluation.outcome < RIFFLE_FALSE || evaluation.outcome > RIFFLE_ERROR)
    throw fault("has no valid outcome");
  if (evaluation.purpose < RIFFLE_FOR_ANSWER || evaluation.purpose > RIFFLE_FOR_CALIBRATION)
    throw fault("has no valid purpose");
  const std::int64_t first_payer = evaluation.purpose == RIFFLE_FOR_CALIBRATION ? RIFFLE_NONE : 0;
  if (evaluation.plugin < first_payer || evaluation.plugin >= plugins_)
    throw fault("was charged to no plugin");
  outcome_[evaluation.filter] = static_cast<std::uint8_t>(evaluation.outcome);
}

void ItemAudit::check_cost(const LoggedEvaluation& evaluation) {
  double stated = 0;
  bool all_stated = true;
  const auto add = [&](double cost, bool surcharged) {
    all_stated = all_stated && !std::isnan(cost) && !surcharged;
    stated += std::isnan(cost) ? 0 : cost;
  };
  const auto fits = [&] {
    return costs_agree(evaluation.cost, stated) ||
           (!all_stated && std::isfinite(evaluation.cost) && evaluation.cost > stated);
  };
  bool may_not_have_run = false;
  for (const int feature : features_of_[evaluation.filter]) {
    if (!feature_paid_[feature]) add(feature_cost_[feature], feature_surcharged_[feature]);
    feature_paid_[feature] = true;
    may_not_have_run = may_not_have_run || !feature_worked_[feature];
  }
  // A log does not say whether an error was the filter's or its feature's.
  if (may_not_have_run && fits()) return;
  add(filter_cost_[evaluation.filter], filter_surcharged_[evaluation.filter]);
  if (fits()) return;
  throw Discrepancy(item_,
                    fmt::format("filter {} was charged {}, but costs {}{}", evaluation.filter,
                                evaluation.cost, all_stated ? "" : "at least ", stated));
}

bool ItemAudit::is_blocked(int filter, int depth) {
  if (depth > limits::kGuardDepth) throw Discrepancy(item_, "the guards form a cycle");
  if (!blocked_[filter]) {
    blocked_[filter] = std::ranges::any_of(guards_of_[filter], [&](int guard) {
      return outcome_[guard] == RIFFLE_PENDING ? is_blocked(guard, depth + 1)
                                               : outcome_[guard] != RIFFLE_TRUE;
    });
  }
  return *blocked_[filter];
}

FormulaAudit::Truth ItemAudit::truth_of(int filter) {
  const std::uint8_t outcome = outcome_[filter];
  const bool may_run = outcome == RIFFLE_PENDING && !is_blocked(filter, 0);
  return {outcome == RIFFLE_TRUE, outcome == RIFFLE_FALSE, outcome == RIFFLE_TRUE || may_run,
          outcome == RIFFLE_FALSE || may_run};
}

void ItemAudit::answer(std::int64_t query, DerivedItem& derived) {
  if (query < 0 || query >= std::ssize(filters_of_))
    throw Discrepancy(item_, fmt::format("query {} does not exist", query));
  if (formulas_) {
    const FormulaAudit::Truth truth = formulas_->of_query(static_cast<int>(query));
    if (truth.is_false) return;
    if (!truth.is_true && (truth.may_be_true || truth.may_be_false)) {
      throw Discrepancy(item_, fmt::format("query {} is undecided: a filter that was not evaluated "
                                           "could still make it {}",
                                           query, truth.may_be_true));
    }
    return (truth.is_true ? derived.matches : derived.errors).push_back(query);
  }
  const std::vector<int>& filters = filters_of_[query];
  if (std::ranges::any_of(filters, [&](int filter) { return outcome_[filter] == RIFFLE_FALSE; }))
    return;
  bool all_true = true;
  for (const int filter : filters) {
    if (outcome_[filter] == RIFFLE_PENDING && !is_blocked(filter, 0)) {
      throw Discrepancy(item_, fmt::format("query {} is undecided: none of its filters was false, "
                                           "and there is no evaluation of filter {}",
                                           query, filter));
    }
    all_true = all_true && outcome_[filter] == RIFFLE_TRUE;
  }
  (all_true ? derived.matches : derived.errors).push_back(query);
}

}  // namespace riffle::host

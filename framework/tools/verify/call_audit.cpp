#include "verify/call_audit.hpp"

#include <fmt/format.h>
#include <riffle/abi.h>

#include <cmath>

#include "store/column_reader.hpp"
#include "support/limits.hpp"

namespace riffle::host {
namespace {

using Integers = ColumnReader<std::int64_t>;

bool exceeds(double more, double less, std::int64_t terms) {
  return more > less && !costs_agree(more, less, terms);
}

}  // namespace

CallAudit::CallAudit(hid_t log) {
  if (h5::check(H5Lexists(log, "/calls", H5P_DEFAULT)) == 0) return;
  const auto rows = [&](const char* table) {
    return std::min<std::int64_t>(ColumnReader<double>(log, table, "cost").rows(),
                                  limits::kFilters);
  };
  filter_calls_.resize(rows("/filters"));
  feature_calls_.resize(rows("/features"));
  evaluated_.resize(filter_calls_.size());
  const auto column = [&](const char* name) { return Integers(log, "/calls", name); };
  Integers first_items = column("item"), filters = column("filter"), features = column("feature");
  Integers sizes = column("items"), attempts = column("attempts"), errors = column("errors");
  Integers remembered = column("remembered"), finished = column("finished");
  ColumnReader<double> costs(log, "/calls", "cost");
  if (!first_items.is_whole()) throw std::runtime_error("/calls lacks rows that were committed");
  while (!first_items.done()) {
    const std::int64_t item = first_items.take(), filter = filters.take();
    const std::int64_t feature = features.take(), size = sizes.take(), tries = attempts.take();
    const std::int64_t failed = errors.take(), known = remembered.take();
    const double cost = costs.take();
    std::vector<Sums>& sums = filter == RIFFLE_NONE ? feature_calls_ : filter_calls_;
    const std::int64_t index = std::max(filter, feature);
    if (std::min(filter, feature) != RIFFLE_NONE || index < 0 || index >= std::ssize(sums))
      throw Discrepancy(item, "its call is not of one filter or feature");
    if (size < 1 || size > limits::kInFlight || known < 0 || known > size || failed < 0 ||
        failed > size - known || tries < 0 || (tries == 0) != (known == size) ||
        !std::isfinite(cost) || cost < 0) {
      throw Discrepancy(item, fmt::format("no call has {} items, {} remembered, {} errors, {} "
                                          "attempts and a cost of {}",
                                          size, known, failed, tries, cost));
    }
    sums[index].is_called = true;
    if (finished.take() == 0) continue;
    sums[index].items += size;
    sums[index].results += size - failed;
    sums[index].cost += cost;
  }
}

void CallAudit::inform(ItemAudit& items) const {
  for (int filter = 0; filter < std::ssize(filter_calls_); ++filter) {
    if (filter_calls_[filter].is_called) items.allow_surcharge(false, filter);
  }
  for (int feature = 0; feature < std::ssize(feature_calls_); ++feature) {
    if (feature_calls_[feature].is_called) items.allow_surcharge(true, feature);
  }
}

void CallAudit::add(const std::vector<LoggedEvaluation>& evaluations) {
  if (evaluated_.empty()) return;
  for (const LoggedEvaluation& evaluation : evaluations) {
    Sums& sums = evaluated_[evaluation.filter];
    ++sums.items;
    sums.results += evaluation.outcome != RIFFLE_ERROR ? 1 : 0;
    sums.cost += evaluation.cost;
  }
}

void CallAudit::finish(const ItemAudit& items, bool all_used) const {
  std::vector<Sums> charged_with(feature_calls_.size());
  for (int filter = 0; filter < std::ssize(filter_calls_); ++filter) {
    const Sums& calls = filter_calls_[filter];
    const Sums& used = evaluated_[filter];
    for (const int feature : items.features_of(filter)) {
      charged_with[feature].cost += used.cost;
      charged_with[feature].items += used.items;
    }
    // An evaluation also bears the cost of the features that it was the first to need.
    const bool alone = items.features_of(filter).empty();
    const bool invented =
        used.results > calls.results || (alone && exceeds(used.cost, calls.cost, used.items));
    const bool lost = calls.results > used.results || exceeds(calls.cost, used.cost, calls.items);
    if (!calls.is_called || (!invented && !(all_used && lost))) continue;
    throw std::runtime_error(fmt::format(
        "the calls of filter {} gave {} results for {}, but its evaluations have {} for {}", filter,
        calls.results, calls.cost, used.results, used.cost));
  }
  for (int feature = 0; all_used && feature < std::ssize(feature_calls_); ++feature) {
    const Sums& used = charged_with[feature];
    if (!exceeds(feature_calls_[feature].cost, used.cost, used.items)) continue;
    throw std::runtime_error(
        fmt::format("the calls of feature {} cost {}, but its filters were charged {}", feature,
                    feature_calls_[feature].cost, used.cost));
  }
}

}  // namespace riffle::host

// The parameter `drift`, checked against the rows of the trace.
#pragma once

#include <sstream>

#include "weights.hpp"

namespace riffle::redraw {

/// A list for each key of the experiment's tables.
struct DriftParams {
  std::vector<std::int64_t> at;
  std::vector<std::string> filter;
  std::vector<double> selectivity;
};

class Schedule {
 public:
  /// Refuses here, before any item, whatever the rows cannot give.
  Schedule(const DriftParams& drift, std::int64_t items, std::span<const Row> rows,
           const std::vector<std::string>& names)
      : rows_(rows), names_(names) {
    for (std::size_t entry = 0; entry < drift.at.size(); ++entry) {
      const std::int64_t at = drift.at[entry];
      const int filter = find(drift.filter[entry]);
      if (at >= items) {
        refuse("the drift of ", name(filter), " at item ", at, " is past the end of the ", items,
               " items; lower \"at\", or raise \"items\"");
      }
      require_outcomes(filter, drift.selectivity[entry]);
      if (!drifts_[at].try_emplace(filter, drift.selectivity[entry]).second)
        refuse(name(filter), " has two drifts at item ", at, "; remove one");
    }
    for (const auto& [at, targets] : drifts_) weights(at);
  }

  /// The first item after this one that has a drift, or INT64_MAX.
  std::int64_t next_drift(std::int64_t item) const {
    const auto next = drifts_.upper_bound(item);
    return next != drifts_.end() ? next->first : INT64_MAX;
  }
  /// The last item that has a drift, or 0.
  std::int64_t last_drift() const { return drifts_.empty() ? 0 : drifts_.rbegin()->first; }
  /// The drifts at an item that has some.
  const Targets& drifts_at(std::int64_t item) const { return drifts_.at(item); }
  Concept concept_at(std::int64_t item) const { return {rows_, weights(item), names_.size()}; }

 private:
  static constexpr int kMostNames = 20;

  template <class... Parts>
  [[noreturn]] static void refuse(const Parts&... parts) {
    std::ostringstream message;
    (message << ... << parts);
    throw BadInput(message.str(), "drift");
  }

  std::string name(int filter) const { return '"' + names_[filter] + '"'; }

  int find(const std::string& wanted) const {
    const auto found = std::ranges::find(names_, wanted);
    if (found != names_.end()) return static_cast<int>(found - names_.begin());
    std::string known;
    for (int filter = 0; filter < std::ssize(names_) && filter <= kMostNames; ++filter)
      known += (filter > 0 ? ", " : "") + (filter < kMostNames ? name(filter) : "...");
    refuse("the trace has no filter \"", wanted, "\" to drift; name one of ", known);
  }

  void require_outcomes(int filter, double target) const {
    Tally tally;
    for (const Row row : rows_) tally.add(row.outcome(filter), 1);
    if (tally.can_give(target)) return;
    const char* lacking = tally.passed == 0 && target > 0 ? "true" : "false";
    refuse("the rows cannot give ", name(filter), " the selectivity ", target, ", since it is ",
           lacking, " in none of the trace's ", rows_.size(), "; record rows where it is");
  }

  /// Each filter keeps its target until a later drift names it.
  std::vector<double> weights(std::int64_t item) const {
    Targets targets;
    for (auto drift = drifts_.begin(); drift != drifts_.upper_bound(item); ++drift) {
      for (const auto& [filter, selectivity] : drift->second) targets[filter] = selectivity;
    }
    if (auto found = Fit(rows_, targets).weights()) return *std::move(found);
    std::ostringstream wanted;
    for (const auto& [filter, selectivity] : targets)
      wanted << (filter == targets.begin()->first ? "" : ", ") << name(filter) << " "
             << selectivity;
    refuse("the rows cannot give these selectivities together, as item ", item,
           " needs: ", wanted.str(),
           ". The filters are too closely tied, and each keeps its selectivity until a later drift "
           "names it; change one");
  }

  std::span<const Row> rows_;
  const std::vector<std::string>& names_;
  std::map<std::int64_t, Targets> drifts_;
};

}  // namespace riffle::redraw

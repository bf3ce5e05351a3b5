// The exact plan for the last few filters of an item. A feature is paid whole or not at all, which
// no price for each of its filters can express, so the planner asks here before it buys one.
#pragma once

#include <algorithm>
#include <common/adaptive_plan.hpp>
#include <cstdint>
#include <riffle/run.hpp>
#include <vector>

namespace riffle::planner {

class Endgame {
 public:
  explicit Endgame(const Run& run) : run_(run) {}

  /// kNone if too much is left for so many steps.
  int pick(std::int64_t steps) {
    if (!gather(most_filters(steps))) return kNone;
    problem_.assign(run_, filters_);
    std::erase_if(problem_.features,
                  [&](const auto& feature) { return run_.feature_paid(feature.index); });
    plan_.assign(run_, problem_, queries_);
    return plan_.pick(run_);
  }

 private:
  static constexpr double kStatesPerStep = 12;  ///< they take about as long as a step of search
  static constexpr int kMostFilters = 10;

  /// Each filter is pending, true or false, so n of them have 3^n states.
  static int most_filters(std::int64_t steps) {
    const double most_states = kStatesPerStep * static_cast<double>(steps);
    int filters = 0;
    for (int states = 3; filters < kMostFilters && states <= most_states; states *= 3) ++filters;
    return filters;
  }

  /// Lists the open queries and their pending filters, unless there are more of those than `most`.
  bool gather(int most) {
    filters_.clear();
    queries_.clear();
    for (int query = 0; query < run_.query_count(); ++query) {
      if (!run_.is_open(query)) continue;
      queries_.push_back(query);
      for (const int filter : run_.filters_of(query)) {
        if (!run_.is_pending(filter) || std::ranges::count(filters_, filter) > 0) continue;
        if (std::ssize(filters_) == most) return false;
        filters_.push_back(filter);
      }
    }
    return true;
  }

  const Run& run_;
  std::vector<int> filters_;
  std::vector<int> queries_;
  common::SmallProblem problem_;
  common::AdaptivePlan plan_;
};

}  // namespace riffle::planner

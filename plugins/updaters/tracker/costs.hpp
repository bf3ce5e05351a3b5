// Costs that are not stated. Each is followed relative to a common level, so that when all filters
// get cheaper or dearer together, as with a new frame size, those that did not run keep up.
#pragma once

#include <algorithm>
#include <common/running_cost.hpp>
#include <riffle/run.hpp>
#include <vector>

namespace riffle::tracker {

class Costs {
 public:
  explicit Costs(const Run& run) : relative_(run.filter_count()) {
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      if (run.cost_is_stated(filter)) continue;
      unstated_.push_back(filter);
      if (run.calibration_items() > 0) relative_[filter].start_from(run.own_cost(filter));
    }
  }

  void end_item(const Run& run) {
    if (unstated_.empty()) return;
    const bool timed = run.costs_are_measured();
    const double patience = kPatience * static_cast<double>(unstated_.size());
    spent_ += run.item_cost() / level_;
    double paid = 0;
    double expected = 0;
    for (const Evaluation evaluation : run.evaluations()) {
      if (run.cost_is_stated(evaluation.filter)) continue;
      common::RunningCost& cost = relative_[evaluation.filter];
      if (cost.settled()) {
        paid += std::min(evaluation.own_cost / level_, kOutlier * cost.mean());
        expected += cost.mean();
      }
      cost.add(evaluation.own_cost / level_, timed, spent_, patience);
    }
    if (expected > 0) {
      level_ = std::clamp(level_ * (1 + kLevelRate * (paid / expected - 1)), 1e-6, 1e6);
    }
    for (const int filter : unstated_) {
      const double cost = level_ * relative_[filter].estimate(spent_, patience);
      run.track_cost(filter, std::max(cost, kUntried));
    }
  }

 private:
  static constexpr double kPatience = 100;  ///< retries take at most about 1% of the bill
  static constexpr double kLevelRate = 0.05;
  static constexpr double kOutlier = 5;
  static constexpr double kUntried = 1e-9;

  std::vector<int> unstated_;
  std::vector<common::RunningCost> relative_;
  double level_ = 1;
  double spent_ = 0;
};

}  // namespace riffle::tracker

// Costs that are not stated. Each is followed relative to a common level, so that when all filters
// get cheaper or dearer together, as with a new frame size, those that did not run keep up.
#pragma once

#include <algorithm>
#include <riffle/strategy.hpp>
#include <vector>

#include "running_cost.hpp"

namespace riffle::tracker {

class Costs {
 public:
  explicit Costs(const Run& run)
      : filters_(run.filter_count(), RunningCost(run.in_flight())),
        features_(run.feature_count(), RunningCost(run.in_flight())),
        is_followed_(run.filter_count()) {
    const bool calibrated = run.calibration_items() > 0;
    // What has a price before it ever ran has an overhead. An item's share of that swings with each
    // batch, so the host's mean serves better.
    const auto has_overhead = [&](double cost) { return !calibrated && cost > kUntried; };
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      if (run.cost_is_stated(filter) || has_overhead(run.own_cost(filter))) continue;
      is_followed_[filter] = true;
      unstated_filters_.push_back(filter);
      if (calibrated) filters_[filter].start_from(run.own_cost(filter));
    }
    for (int feature = 0; feature < run.feature_count(); ++feature) {
      if (run.feature_cost_is_stated(feature) || has_overhead(run.feature_cost(feature))) continue;
      unstated_features_.push_back(feature);
      if (calibrated) features_[feature].start_from(run.feature_cost(feature));
    }
  }

  void begin_item(const Run& run) {
    Taken& taken = taken_[run];
    taken.evaluations = 0;
    taken.cost = 0;
    taken.features.assign(features_.size(), false);
    taken.explores = run.in_flight() == 1 || begun_++ % kItemsForEachTrial == 0;
    if (run.in_flight() > 1) publish(run);
  }

  /// Those of the current item that it has not taken yet.
  void take_payments(const Run& run) {
    if (unstated_filters_.empty() && unstated_features_.empty()) return;
    Taken& taken = taken_[run];
    spent_ += (run.item_cost() - std::exchange(taken.cost, run.item_cost())) / level_;
    note_payments(run, taken);
    publish(run);
  }

  void publish(const Run& run) {
    if (unstated_filters_.empty() && unstated_features_.empty()) return;
    const bool explores = taken_[run].explores;
    const double most = explores ? 0 : dearest(run);
    const double unknown = std::max(most / 2, std::min(kFeared * most, kQuickestModel));
    const auto price = [&](const RunningCost& cost) {
      if (explores) return std::max(level_ * cost.estimate(spent_, patience()), kUntried);
      return cost.was_paid() ? std::max(level_ * cost.mean(), kUntried) : unknown;
    };
    for (const int filter : unstated_filters_) run.track_cost(filter, price(filters_[filter]));
    for (const int feature : unstated_features_) {
      run.track_feature_cost(feature, price(features_[feature]));
    }
  }

 private:
  static constexpr double kPatience = 100;  ///< retries take at most about 1% of the bill
  static constexpr double kLevelRate = 0.05;
  static constexpr double kOutlier = 5;
  static constexpr double kUntried = 1e-9;
  /// A whole flight would follow a hopeful price before the first result came back. So few items
  /// get those. To the others, a cost that was never paid comes after every quick test, and before
  /// the dearest model.
  static constexpr int kItemsForEachTrial = 64;
  static constexpr double kFeared = 100;
  static constexpr double kQuickestModel = 1e-3;  ///< seconds

  struct Taken {
    int evaluations = 0;
    double cost = 0;
    std::vector<bool> features;
    bool explores = true;
  };

  void note_payments(const Run& run, Taken& taken) {
    double paid = 0;
    double expected = 0;
    const auto note = [&](RunningCost& cost, double payment) {
      if (cost.settled()) {
        paid += std::min(payment / level_, kOutlier * cost.mean());
        expected += cost.mean();
      }
      cost.add(payment / level_, run.costs_are_measured(), spent_, patience());
    };
    while (taken.evaluations < run.evaluations().size()) {
      const Evaluation evaluation = run.evaluations()[taken.evaluations++];
      if (is_followed_[evaluation.filter]) note(filters_[evaluation.filter], evaluation.own_cost);
    }
    for (const int feature : unstated_features_) {
      if (!run.feature_paid(feature) || taken.features[feature]) continue;
      taken.features[feature] = true;
      note(features_[feature], run.feature_payment(feature));
    }
    if (expected > 0) {
      // In flight, one filter's payments come many in a row.
      const double rate = kLevelRate / run.in_flight();
      level_ = std::clamp(level_ * (1 + rate * (paid / expected - 1)), 1e-6, 1e6);
    }
  }

  double dearest(const Run& run) const {
    double most = kUntried;
    for (int filter = 0; filter < run.filter_count(); ++filter)
      most = std::max(
          most, is_followed_[filter] ? level_ * filters_[filter].mean() : run.own_cost(filter));
    for (const RunningCost& feature : features_) most = std::max(most, level_ * feature.mean());
    return most;
  }
  double patience() const {
    return kPatience * static_cast<double>(unstated_filters_.size() + unstated_features_.size());
  }

  std::vector<int> unstated_filters_;
  std::vector<int> unstated_features_;
  // Relative to the level.
  std::vector<RunningCost> filters_;
  std::vector<RunningCost> features_;
  std::vector<bool> is_followed_;
  PerItem<Taken> taken_;
  std::int64_t begun_ = 0;
  double level_ = 1;
  double spent_ = 0;
};

}  // namespace riffle::tracker

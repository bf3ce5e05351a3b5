// Costs that are not stated. Each is followed relative to a common level, so that when all filters
// get cheaper or dearer together, as with a new frame size, those that did not run keep up.
#pragma once

#include <algorithm>
#include <optional>
#include <riffle/strategy.hpp>
#include <vector>

#include "running_cost.hpp"
#include "written_order.hpp"

namespace riffle::tracker {

class Costs {
 public:
  Costs(const Run& run, const WrittenOrder& written)
      : written_(written),
        feature_place_(run.feature_count(), run.filter_count()),
        filters_(run.filter_count(), RunningCost(run.in_flight())),
        features_(run.feature_count(), RunningCost(run.in_flight())),
        is_followed_(run.filter_count()) {
    const bool calibrated = run.calibration_items() > 0;
    // What has a price before it ever ran has an overhead. An item's share of that swings with each
    // batch, so the host's mean serves better.
    const auto has_overhead = [&](double cost) { return !calibrated && cost > kUntried; };
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      for (const int feature : run.features_of(filter))
        feature_place_[feature] = std::min(feature_place_[feature], written.place(filter));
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
    taken.turn = run.in_flight() == 1 ? 0 : static_cast<int>(begun_++ % kItemsForEachTrial);
    if (run.in_flight() > 1 || spent_ == 0) publish(run);
  }

  /// Of a filter that costs so much with its features, and is sure to decide.
  Merit merit(const Run& run, int filter) const {
    double total = 0;
    double variance = 0;
    const auto count = [&](const RunningCost& cost, bool followed, double given) {
      total += followed ? level_ * cost.mean() : given;
      if (followed)
        variance = std::max(variance, cost.was_paid() ? cost.variance() : Merit().variance);
    };
    count(filters_[filter], is_followed_[filter], run.own_cost(filter));
    for (const int feature : run.features_of(filter)) {
      count(features_[feature], std::ranges::binary_search(unstated_features_, feature),
            run.feature_cost(feature));
    }
    return {-std::log(std::max(total, kUntried)), variance};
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
    const int turn = taken_[run].turn;
    const bool explores = turn == 0;
    int untried = 0;
    const double most = explores ? 0 : known_costs(run).dearest;
    const double unknown = std::max(most / 2, std::min(kFeared * most, kQuickestModel));
    std::optional<Known> known;
    const auto price = [&](const RunningCost& cost, int place) {
      if (cost.was_paid())
        return level_ * (explores ? cost.estimate(spent_, patience(), scatter_) : cost.mean());
      if (!explores && ++untried % kItemsForEachTrial != turn) return unknown;
      if (!known) known = known_costs(run);
      return untried_price(*known, place);
    };
    for (const int filter : unstated_filters_)
      run.track_cost(filter, std::max(price(filters_[filter], written_.place(filter)), kUntried));
    for (const int feature : unstated_features_) {
      run.track_feature_cost(
          feature, std::max(price(features_[feature], feature_place_[feature]), kUntried));
    }
  }

 private:
  static constexpr double kPatience = 100;  ///< retries take at most about 1% of the bill
  static constexpr double kLevelRate = 0.05;
  static constexpr double kSignificance = 12;  ///< the least z, squared, that moves the level
  static constexpr double kWait = 2;  ///< typical costs, for each place in the written order
  /// One cost says nothing of how far the next lies from it, except that many lie closer together.
  static constexpr double kBlindWait = 2500;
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
    int turn = 0;  ///< among the items of a trial
  };

  struct Known {
    int count = 0;
    double total = 0;
    double dearest = kUntried;
  };

  void note_payments(const Run& run, Taken& taken) {
    double paid = 0;
    double expected = 0;
    double noise = 0;
    const auto note = [&](RunningCost& cost, double payment) {
      if (cost.settled() && !cost.is_outlier(payment / level_)) {
        paid += payment / level_;
        expected += cost.usual();
        scatter_ += kLevelRate * (cost.scatter() - scatter_);
        noise += cost.scatter() * cost.usual() * cost.usual();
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
    if (expected > 0) follow_level(run, paid / expected - 1, noise / (expected * expected));
  }

  /// Only beyond the noise, which would move it away from the filters that do not run.
  void follow_level(const Run& run, double surplus, double variance) {
    // In flight, one filter's payments come many in a row.
    const double rate = kLevelRate / run.in_flight();
    surplus_ += kLevelRate * (surplus - surplus_);
    surplus_noise_ += kLevelRate * (variance * kLevelRate / 2 - surplus_noise_);
    if (surplus_ * surplus_ > kSignificance * surplus_noise_)
      level_ = std::clamp(level_ * (1 + rate * surplus), 1e-6, 1e6);
  }

  Known known_costs(const Run& run) const {
    Known known;
    const auto count = [&](double cost) {
      if (cost > kUntried)
        known = {known.count + 1, known.total + cost, std::max(known.dearest, cost)};
    };
    for (int filter = 0; filter < run.filter_count(); ++filter)
      count(is_followed_[filter] ? level_ * filters_[filter].mean() : run.own_cost(filter));
    for (const RunningCost& feature : features_) count(level_ * feature.mean());
    return known;
  }

  /// A first try can cost anything. So it keeps its written place until the run has spent enough to
  /// bear one: more, the later that place and the better the written order has proved.
  double untried_price(const Known& known, int place) const {
    if (known.count == 0) return kUntried * (1 + place);
    const double typical = known.total / known.count;
    const double wait = known.count == 1 ? kBlindWait / static_cast<double>(4 + filters_.size())
                                         : kWait * written_.odds();
    return level_ * spent_ >= wait * place * typical ? 0 : known.dearest * (1 + place);
  }

  double patience() const {
    return kPatience * static_cast<double>(unstated_filters_.size() + unstated_features_.size());
  }

  const WrittenOrder& written_;
  std::vector<int> feature_place_;  ///< that of its first test
  std::vector<int> unstated_filters_;
  std::vector<int> unstated_features_;
  // Relative to the level.
  std::vector<RunningCost> filters_;
  std::vector<RunningCost> features_;
  std::vector<bool> is_followed_;
  PerItem<Taken> taken_;
  std::int64_t begun_ = 0;
  double scatter_ = 0;  ///< of the costs that were paid lately
  double level_ = 1;
  double surplus_ = 0;  ///< a recent mean of the payments over the usual, less 1
  double surplus_noise_ = 0;
  double spent_ = 0;
};

}  // namespace riffle::tracker

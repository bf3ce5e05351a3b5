// Costs that are not stated, of filters and features. Each is followed relative to a common level.
#pragma once

#include <algorithm>
#include <common/overhead.hpp>
#include <riffle/strategy.hpp>
#include <vector>

#include "first_tries.hpp"
#include "level.hpp"
#include "running_cost.hpp"
#include "written_order.hpp"

namespace riffle::tracker {

class Costs {
 public:
  /// A cost with an overhead is left to the host's mean, since an item's share swings with each
  /// batch.
  Costs(const Run& run, const WrittenOrder& written)
      : first_tries_(written), entry_of_(run.filter_count() + run.feature_count(), kNone) {
    std::vector<int> feature_place(run.feature_count(), run.filter_count());
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      for (const int feature : run.features_of(filter))
        feature_place[feature] = std::min(feature_place[feature], written.place(filter));
      if (!run.cost_is_stated(filter) && !common::has_overhead(run, filter))
        follow(run, filter, written.place(filter), run.own_cost(filter));
    }
    for (int feature = 0; feature < run.feature_count(); ++feature) {
      if (!run.feature_cost_is_stated(feature) && !common::feature_has_overhead(run, feature))
        follow(run, run.filter_count() + feature, feature_place[feature],
               run.feature_cost(feature));
    }
    level_ = Level(std::ssize(entries_));
  }

  void begin_item(const Run& run) {
    Taken& taken = taken_[run];
    taken.evaluations = 0;
    taken.cost = 0;
    taken.features.assign(run.feature_count(), false);
    taken.turn = run.in_flight() == 1 ? 0 : static_cast<int>(begun_++ % kItemsForEachTrial);
    publish(run);
  }

  void observe(const Run& run, int filter) {
    if (entries_.empty()) return;
    // In flight, a whole flight would otherwise try each filter whose cost is not known yet.
    const bool is_urgent = run.in_flight() > 1 ||
                           (has_untried_ && (is_untried(filter) || first_tries_.is_outdated(run)));
    if (!is_urgent) return;
    take_payments(run);
    publish(run);
  }

  void end_item(const Run& run) {
    if (entries_.empty()) return;
    take_payments(run);
    if (has_untried_) first_tries_.end_item(run);
  }

  void review() { known_is_stale_ = true; }

  /// Of a filter that costs so much with its features, and is sure to decide.
  Merit merit(const Run& run, int filter) const {
    double total = 0;
    double variance = 0;
    const auto count = [&](int subject, double given) {
      const Entry* entry = find(subject);
      total += entry != nullptr ? level_.value() * entry->cost.mean() : given;
      if (entry == nullptr) return;
      variance =
          std::max(variance, entry->cost.was_paid() ? entry->cost.variance() : Merit().variance);
    };
    count(filter, run.own_cost(filter));
    for (const int feature : run.features_of(filter))
      count(run.filter_count() + feature, run.feature_cost(feature));
    return {-std::log(std::max(total, common::kUntried)), variance};
  }

  void publish(const Run& run) {
    if (entries_.empty()) return;
    if (has_untried_ && std::exchange(known_is_stale_, false)) first_tries_.learn(known_costs(run));
    if (has_untried_) first_tries_.revise(run);
    const int turn = taken_[run].turn;
    int untried = 0;
    for (const Entry& entry : entries_) {
      double price = 0;
      if (entry.cost.was_paid()) {
        price = level_.value() * (turn == 0 ? hopeful_price(run, entry.cost) : entry.cost.mean());
      } else {
        const bool hopes = ++untried % kItemsForEachTrial == turn || turn == 0;
        price = entry.tests_feature ? FirstTries::in_written_order(entry.place)
                                    : first_tries_.price(entry.place, hopes);
      }
      price = std::max(price, common::kUntried);
      const int feature = entry.subject - run.filter_count();
      feature < 0 ? run.track_cost(entry.subject, price) : run.track_feature_cost(feature, price);
    }
    has_untried_ = untried > 0;
  }

 private:
  static constexpr double kPatience = 100;  ///< later retries take at most about 1% of the bill
  // The shares of the bill for second tries. A clock's first payment may be far too high.
  static constexpr double kSecondTries = 0.01;
  static constexpr double kSecondTriesIfTimed = 0.1;
  static constexpr double kScatterMemory = 20;
  /// A whole flight would follow a hopeful price before the first result came back. So few items
  /// get those.
  static constexpr int kItemsForEachTrial = 64;

  struct Entry {
    int subject;  ///< a filter, or a feature counted on from the filters
    int place;    ///< in the written order; a feature has that of its first test
    bool tests_feature;
    RunningCost cost;  ///< relative to the level
  };

  struct Taken {
    int evaluations = 0;
    double cost = 0;
    std::vector<bool> features;
    int turn = 0;  ///< among the items of a trial
  };

  void follow(const Run& run, int subject, int place, double calibrated_cost) {
    const bool tests_feature = subject < run.filter_count() && !run.features_of(subject).empty();
    entry_of_[subject] = std::ssize(entries_);
    entries_.push_back({subject, place, tests_feature, RunningCost(run.in_flight())});
    if (run.calibration_items() > 0) entries_.back().cost.start_from(calibrated_cost);
  }

  const Entry* find(int subject) const {
    return entry_of_[subject] != kNone ? &entries_[entry_of_[subject]] : nullptr;
  }
  bool is_untried(int subject) const {
    const Entry* entry = find(subject);
    return entry != nullptr && !entry->cost.was_paid();
  }

  bool affords_second_try(const Run& run, const RunningCost& cost) const {
    const double share = run.costs_are_measured() ? kSecondTriesIfTimed : kSecondTries;
    return cost.was_paid_once() && second_tries_ + cost.mean() <= share * spent_;
  }
  double hopeful_price(const Run& run, const RunningCost& cost) const {
    return affords_second_try(run, cost) ? 0 : cost.estimate(spent_, patience(), scatter_);
  }
  double patience() const { return kPatience * static_cast<double>(entries_.size()); }

  /// Those of the current item that it has not taken yet.
  void take_payments(const Run& run) {
    Taken& taken = taken_[run];
    spent_ += (run.item_cost() - std::exchange(taken.cost, run.item_cost())) / level_.value();
    while (taken.evaluations < run.evaluations().size()) {
      const Evaluation evaluation = run.evaluations()[taken.evaluations++];
      take(run, evaluation.filter, evaluation.own_cost);
      for (const int feature : run.features_of(evaluation.filter)) {
        if (taken.features[feature] || !run.feature_paid(feature)) continue;
        taken.features[feature] = true;
        take(run, run.filter_count() + feature, run.feature_payment(feature));
      }
    }
  }

  void take(const Run& run, int subject, double payment) {
    if (entry_of_[subject] == kNone) return;
    RunningCost& cost = entries_[entry_of_[subject]].cost;
    if (cost.settled() && cost.usual() > 0) {
      scatter_ += (cost.scatter() - scatter_) / kScatterMemory;
      level_.witness(subject, payment / level_.value() / cost.usual(),
                     std::max(scatter_, cost.scatter()));
    }
    payment /= level_.value();
    known_is_stale_ |= !cost.was_paid();
    if (affords_second_try(run, cost)) second_tries_ += std::min(cost.mean(), payment);
    cost.add(payment, run.costs_are_measured(), spent_, patience());
  }

  /// Tests of features are left out: they say nothing of what a feature or another filter costs.
  std::vector<double> known_costs(const Run& run) const {
    std::vector<double> known;
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      if (run.cost_is_stated(filter) && run.features_of(filter).empty())
        known.push_back(run.own_cost(filter));
    }
    for (const Entry& entry : entries_) {
      if (!entry.tests_feature) known.push_back(level_.value() * entry.cost.mean());
    }
    std::erase_if(known, [](double cost) { return cost <= common::kUntried; });
    return known;
  }

  FirstTries first_tries_;
  std::vector<Entry> entries_;
  std::vector<int> entry_of_;  ///< each subject
  Level level_{0};
  PerItem<Taken> taken_;
  std::int64_t begun_ = 0;
  bool has_untried_ = true;
  bool known_is_stale_ = true;
  double scatter_ = 0;  ///< of the costs that were paid lately
  // Relative to the level.
  double spent_ = 0;
  double second_tries_ = 0;
};

}  // namespace riffle::tracker

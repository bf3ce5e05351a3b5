// The recent mean of a cost that is known only once paid.
#pragma once

#include <algorithm>
#include <utility>

namespace riffle::tracker {

class RunningCost {
 public:
  /// The payments of one batch are all alike, so it remembers more of them in flight.
  explicit RunningCost(int in_flight = 1) : memory_(std::clamp(in_flight, kMemory, 8 * kMemory)) {}

  /// Starts from a mean of earlier payments, which counts for little: it may hold a cold start.
  void start_from(double mean) {
    mean_ = mean;
    payments_ = 1;
  }

  /// `timed` says that it came from a clock. `spent` is what the whole run has paid so far.
  void add(double cost, bool timed, double spent, double patience) {
    payments_ = std::min(payments_ + 1, memory_);
    if (payments_ == 2) {
      mean_ = std::min(mean_, cost);  // A first call fills caches and loads code.
    } else {
      // One outlier must not bury a filter. Those that recur are part of its cost, unless a clock
      // gave them: a process can be paused at any time. A lasting rise gets through either way.
      calm_ = std::min(calm_ + 1, kCalm);
      if (mean_ > 0 && cost > kOutlier * mean_ && (std::exchange(calm_, 0) == kCalm || timed)) {
        cost = kOutlier * mean_;
      }
      mean_ += (cost - mean_) * std::max(1.0 / payments_, 1 - freshness(spent, patience));
    }
    spent_then_ = spent;
  }

  /// Zero while a first or second try is due. Later it halves once the run has spent `patience`
  /// times as much on other things, so that what was dear is tried again, for a bounded share of
  /// the bill.
  double estimate(double spent, double patience) const {
    if (payments_ >= 2) return mean_ * freshness(spent, patience);
    return spent - spent_then_ < kWaitForSecondTry * mean_ ? mean_ : 0;
  }
  double mean() const { return mean_; }
  bool was_paid() const { return payments_ > 0; }
  bool settled() const { return payments_ > 2; }

 private:
  static constexpr int kMemory = 32;
  static constexpr int kCalm = 200;
  static constexpr double kOutlier = 5;
  /// In first payments. By then an answer has often needed it anyway.
  static constexpr double kWaitForSecondTry = 10;

  double freshness(double spent, double patience) const {
    return mean_ > 0 ? 1 / (1 + (spent - spent_then_) / (patience * mean_)) : 1;
  }

  int memory_;
  double mean_ = 0;
  double spent_then_ = 0;
  int payments_ = 0;
  int calm_ = kCalm;  ///< payments since the last outlier
};

}  // namespace riffle::tracker

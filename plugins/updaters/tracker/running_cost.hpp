// The mean of a cost that is known only once paid. The usual payments are followed closely. What
// outliers add is averaged over far more of them, since a short memory would mostly hold none.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

namespace riffle::tracker {

class RunningCost {
 public:
  /// The payments of one batch are all alike, so it remembers more of them in flight.
  explicit RunningCost(int in_flight = 1) : memory_(std::clamp(in_flight, kMemory, 8 * kMemory)) {}

  /// Starts from a mean of earlier payments, which counts for little: it may hold a cold start.
  void start_from(double mean) {
    usual_ = mean;
    payments_ = 1;
  }

  /// `timed` says that it came from a clock. `spent` is what the whole run has paid so far.
  void add(double cost, bool timed, double spent, double patience) {
    payments_ = std::min(payments_ + 1, kLongMemory);
    if (payments_ <= 2) {
      usual_ = payments_ == 1 ? cost : std::min(usual_, cost);  // A first call fills caches.
    } else {
      const double memory = std::min<double>(payments_, memory_ + kMemoryForScatter * scatter_);
      const double staleness = (1 - freshness(spent, patience)) / (1 + kTrustForScatter * scatter_);
      const double ordinary = take_off_excess(cost, timed, spent);
      if (usual_ > 0) {
        const double deviation = ordinary / usual_ - 1;
        // Of successive payments, so that a change of level is not taken for noise.
        const double step = deviation - std::exchange(deviation_, deviation);
        scatter_ += (step * step / 2 - scatter_) / std::min(payments_, 4 * kMemory);
      }
      usual_ += (ordinary - usual_) * std::max(1 / memory, staleness);
    }
    spent_then_ = spent;
  }

  /// After a second payment, it halves once the run has spent `patience` times as
  /// much on other things, so that what was dear is tried again, for a bounded share of the bill.
  /// It also leans low by its standard error; until that shows, by what others `scatter`.
  double estimate(double spent, double patience, double scatter = 0) const {
    if (is_raised()) return spent - spent_then_ > kBackOff * raised_for() ? usual_ : mean();
    const double error =
        std::sqrt((payments_ < kMemory ? std::max(scatter, scatter_) : scatter_) / payments_);
    return mean() * (payments_ == 1 ? 1 : freshness(spent, patience)) / (1 + error);
  }
  double mean() const { return usual_ + (is_raised() ? pending_ / in_a_row_ : surcharge_); }
  double usual() const { return usual_; }
  /// Of the mean's logarithm, roughly.
  double variance() const { return (scatter_ + 0.2 / payments_) / payments_; }
  double scatter() const { return scatter_; }
  bool was_paid() const { return payments_ > 0; }
  bool was_paid_once() const { return payments_ == 1; }
  bool settled() const { return payments_ > 2; }

 private:
  static constexpr double kOutlier = 5;
  static constexpr int kMemory = 32;
  static constexpr int kLongMemory = 4096;
  // The noisier a cost, the longer its memory, and the less a payment counts after a long gap.
  static constexpr double kMemoryForScatter = 500;
  static constexpr double kTrustForScatter = 10;
  static constexpr double kForgiven = 0.5;  ///< of the largest outlier
  static constexpr double kRarity = 300;    ///< the fewest payments that outliers are spread over
  // Outliers in a row raise the mean at once. They may be a burst, so the old one is tried at
  // growing gaps, until the run has spent many times the new one.
  static constexpr int kRaising = 3;
  static constexpr double kBackOff = 1.5;
  static constexpr double kLasting = 40;

  bool is_raised() const { return in_a_row_ >= kRaising; }
  /// What the run spent from the first outlier of the row to the last.
  double raised_for() const { return spent_then_ - spent_before_row_; }

  /// Returns the part of a payment that is no outlier.
  double take_off_excess(double cost, bool timed, double spent) {
    const double ordinary = usual_ > 0 && cost > kOutlier * usual_ ? usual_ : cost;
    if (ordinary == cost) {
      in_a_row_ = 0;
      largest_ = std::max(largest_, pending_);
      excess_ += std::exchange(pending_, 0);
    } else {
      if (in_a_row_++ == 0) spent_before_row_ = spent - cost;
      pending_ += cost - ordinary;
    }
    if (const double raised = mean();
        is_raised() && spent - spent_before_row_ > kLasting * raised) {
      *this = RunningCost(memory_);
      payments_ = kRaising;
      return usual_ = raised;
    }
    if (payments_ == kLongMemory) {
      excess_ *= 1 - 1.0 / kLongMemory;
      largest_ *= 1 - 1.0 / kLongMemory;
    }
    // One outlier must not bury a filter, least of all a clock's: a process can be paused.
    surcharge_ =
        (excess_ - largest_ * (timed ? 1 : kForgiven)) / std::max<double>(payments_, kRarity);
    return ordinary;
  }

  double freshness(double spent, double patience) const {
    return mean() > 0 ? 1 / (1 + (spent - spent_then_) / (patience * mean())) : 1;
  }

  int memory_;
  int payments_ = 0;
  double usual_ = 0;
  double deviation_ = 0;  ///< of the last payment, relative to the usual
  double scatter_ = 0;    ///< the variance of that
  double spent_then_ = 0;
  // What outliers cost beyond the usual.
  int in_a_row_ = 0;
  double spent_before_row_ = 0;
  double pending_ = 0;  ///< those in a row, which may yet prove to last
  double excess_ = 0;
  double largest_ = 0;
  double surcharge_ = 0;  ///< for each payment
};

}  // namespace riffle::tracker

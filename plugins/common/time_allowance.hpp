// Where costs are times on the clock, a strategy's own time is a cost too. This holds it to a share
// of what the filters take.
#pragma once

#include <algorithm>
#include <chrono>
#include <riffle/run.hpp>
#include <utility>

namespace riffle::common {

class TimeAllowance {
 public:
  explicit TimeAllowance(double share) : share_(share) {}

  /// Always, unless costs are measured.
  bool has_time() const { return balance_ > 0; }

  template <class Work>
  void spend(const Run& run, Work work) {
    if (!run.costs_are_measured()) return work();
    const auto started = std::chrono::steady_clock::now();
    work();
    spent_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  }

  /// At the end of every item.
  void settle(const Run& run) {
    balance_ = std::min(balance_ + share_ * run.item_cost(), kMostSaved);
    if (spent_ == 0) return;
    // A pause of the process must not leave a debt for millions of items.
    const double charge = std::min(std::exchange(spent_, 0), kPause * usual_);
    usual_ += (charge - usual_) / kMemory;
    balance_ -= charge;
  }

 private:
  static constexpr double kMostSaved = 2e-3;  ///< seconds, with which it also starts
  static constexpr double kPause = 8;
  static constexpr double kMemory = 8;

  double share_;
  double balance_ = kMostSaved;
  double spent_ = 0;
  double usual_ = kMostSaved / kPause;
};

}  // namespace riffle::common

// Zebra's brute-force pipeline (section 2.2): a random sample, as large as the deadline allows.
#pragma once

#include <cmath>
#include <common/linear_cost.hpp>
#include <numeric>
#include <vector>

namespace riffle::common {

class BruteForce {
 public:
  /// Scans and shuffles the window. `reserve` is the share of the deadline to leave unused.
  void begin(Window& window, double reserve) {
    tokens_ = count_tokens(window);
    order_.resize(window.size());
    std::iota(order_.begin(), order_.end(), 0);
    window.random().shuffle(order_);
    taken_ = 0;
    bound_ = (1 - reserve) * window.deadline();
    planned_ = kNone;
  }

  /// Algorithm 1, lines 4 and 5. The paper fits the cost in advance; here the first window does.
  void plan(const Window& window) {
    if (cost_.empty()) return;
    const double unit = unit_time();
    const double load = unit > 0 ? std::max(time_left(window), 0.0) / unit : INFINITY;
    planned_ = static_cast<int>(std::min<double>(window.size(), taken_ + load + 1e-9));
    window.plan(planned_, window.time_used() + (planned_ - taken_) * unit);
  }

  /// Where the host stops at the deadline, the sample grows for as long as its next item fits.
  int next(const Window& window) {
    const bool goes_on =
        window.finishes_plan() && planned_ != kNone
            ? taken_ < planned_
            : taken_ == 0 || fits(cost_.predict(tokens_[order_[taken_]]), time_left(window));
    return goes_on ? take() : kNone;
  }
  /// The next of the random order, whatever the time.
  int take() { return order_[taken_++]; }
  void learn(const Answer& answer) { cost_.add(tokens_[answer.position], answer.time); }

  int taken() const { return taken_; }
  int remaining() const { return static_cast<int>(order_.size()) - taken_; }
  double time_left(const Window& window) const { return bound_ - window.time_used(); }
  double unit_time() const { return cost_.predict_mean(tokens_); }
  const LinearCost& cost() const { return cost_; }

 private:
  LinearCost cost_;
  std::vector<int> tokens_;
  std::vector<int> order_;
  int taken_ = 0;
  int planned_ = kNone;
  double bound_ = 0;
};

}  // namespace riffle::common

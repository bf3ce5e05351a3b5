// A row of errors. Most outages end, and nobody says when, so the filter is tried at growing gaps.
#pragma once

#include <cstdint>
#include <limits>

namespace riffle::tracker {

class Outage {
 public:
  /// `passes` is what was believed before this outcome.
  void observe(bool is_error, std::int64_t now, double passes) {
    retry_at_ = kNever;
    errors_ = is_error ? errors_ + 1 : 0;
    if (errors_ == 1) {
      began_ = now;
      passed_before_ = passes;
    }
    if (errors_ >= kFewestErrors) retry_at_ = now + kShortestGap + (now - began_) / 2;
  }

  /// True once for each gap.
  bool may_have_ended(std::int64_t now) {
    if (now < retry_at_) return false;
    retry_at_ = kNever;
    return true;
  }
  double passed_before() const { return passed_before_; }

 private:
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();
  static constexpr int kFewestErrors = 3;
  static constexpr int kShortestGap = 32;

  std::int64_t errors_ = 0;
  std::int64_t began_ = 0;
  std::int64_t retry_at_ = kNever;
  double passed_before_ = 0;
};

}  // namespace riffle::tracker

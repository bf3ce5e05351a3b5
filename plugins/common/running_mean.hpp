#pragma once

#include <algorithm>
#include <cstdint>

namespace riffle::common {

/// The plain mean of the first `memory` values; after that each new one weighs 1 / memory.
class RunningMean {
 public:
  void add(double value, std::int64_t memory) {
    count_ = std::min(count_ + 1, memory);
    mean_ += (value - mean_) / static_cast<double>(count_);
  }
  double value_or(double fallback) const { return count_ > 0 ? mean_ : fallback; }

 private:
  double mean_ = 0;
  std::int64_t count_ = 0;
};

}  // namespace riffle::common

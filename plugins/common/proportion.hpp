// A count of true outcomes, and the confidence intervals of FilAda's section 5.1 around it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <riffle/value.hpp>

namespace riffle::common {

struct Proportion {
  std::int64_t passes = 0;
  std::int64_t observations = 0;

  void add(bool passed) {
    passes += passed ? 1 : 0;
    ++observations;
  }
  void remove(bool passed) {
    passes -= passed ? 1 : 0;
    --observations;
  }
  /// FilAda's equation 4; NaN without an observation.
  double rate() const {
    if (observations == 0) return kUnknown;
    return static_cast<double>(passes) / static_cast<double>(observations);
  }
};

struct Interval {
  double low = 0;
  double high = 1;

  bool contains(double value) const { return low <= value && value <= high; }
};

/// Wilson's score interval (1927); z = 1.96 gives 95%. All of [0, 1] without an observation.
inline Interval wilson_interval(Proportion sample, double z) {
  if (sample.observations == 0) return {};
  const auto n = static_cast<double>(sample.observations);
  const double s = sample.rate();
  const double centre = s + z * z / (2 * n);
  const double radius = z * std::sqrt(s * (1 - s) / n + z * z / (4 * n * n));
  const double scale = 1 + z * z / n;
  // Rounding must not put a rate of 0 or 1 outside its own interval.
  return {std::clamp((centre - radius) / scale, 0.0, s),
          std::clamp((centre + radius) / scale, s, 1.0)};
}

/// The normal approximation, which shrinks to a point at a rate of 0 or 1.
inline Interval normal_interval(Proportion sample, double z) {
  if (sample.observations == 0) return {};
  const double s = sample.rate();
  const double radius = z * std::sqrt(s * (1 - s) / static_cast<double>(sample.observations));
  return {std::max(s - radius, 0.0), std::min(s + radius, 1.0)};
}

}  // namespace riffle::common

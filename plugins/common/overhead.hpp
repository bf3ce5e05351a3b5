// Which calls have an overhead. Ask before the first item: only those have a price that is not
// stated before they ever ran.
#pragma once

#include <riffle/run.hpp>

namespace riffle::common {

/// The host's price for what never ran and has no stated cost.
inline constexpr double kUntried = 1e-9;

inline bool has_overhead(const Run& run, int filter) {
  return run.calibration_items() == 0 && !run.cost_is_stated(filter) &&
         run.own_cost(filter) > kUntried;
}
inline bool feature_has_overhead(const Run& run, int feature) {
  return run.calibration_items() == 0 && !run.feature_cost_is_stated(feature) &&
         run.feature_cost(feature) > kUntried;
}

}  // namespace riffle::common

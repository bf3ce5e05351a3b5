// The selectivities that a filter may change to.
#pragma once

#include <array>

namespace riffle::change_odds {

constexpr int kPoints = 32;
using Grid = std::array<float, kPoints>;

constexpr Grid kSelectivities = [] {
  Grid points{};
  for (int i = 0; i < kPoints; ++i) points[i] = (static_cast<float>(i) + 0.5F) / kPoints;
  return points;
}();

/// In eight lanes, which the compiler may vectorise without changing the result.
[[gnu::always_inline]] inline float sum(const Grid& terms) {
  std::array<float, 8> lanes{};
  for (int i = 0; i < kPoints; i += 8) {
    for (int lane = 0; lane < 8; ++lane) lanes[lane] += terms[i + lane];
  }
  return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
         ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

}  // namespace riffle::change_odds

// The distribution of the correlated stream between two changes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <riffle/random.hpp>
#include <span>
#include <vector>

namespace riffle::correlated {

/// A filter is true when a uniform draw is below its selectivity. With the chance `coupling` it
/// takes its group's draw, and otherwise one of its own, so coupling never moves a selectivity.
struct Concept {
  struct Group {
    std::vector<int> filters;
    double coupling = 0;
    double agreement = 1;  ///< the mean over its pairs
  };

  /// Sets each coupling so that the group's agreement is as near the target as it can be.
  void couple(double target) {
    for (Group& group : groups) {
      double apart = 0;     // the agreement of independent draws
      double together = 0;  // and of the same draw
      int pairs = 0;
      for (const int first : group.filters) {
        for (const int second : group.filters) {
          if (first >= second) continue;
          const double s = selectivity[first];
          const double t = selectivity[second];
          apart += s * t + (1 - s) * (1 - t);
          together += 1 - std::abs(s - t);
          ++pairs;
        }
      }
      const double both_coupled =
          together > apart ? std::clamp((target * pairs - apart) / (together - apart), 0.0, 1.0)
                           : 0;
      group.coupling = std::sqrt(both_coupled);
      group.agreement = pairs > 0 ? std::lerp(apart, together, both_coupled) / pairs : 1;
    }
  }

  void draw(Random& random, std::span<std::uint8_t> outcomes) const {
    for (const Group& group : groups) {
      const double shared = random.uniform();
      for (const int filter : group.filters) {
        const double own = random.uniform();
        outcomes[filter] = (random.chance(group.coupling) ? shared : own) < selectivity[filter];
      }
    }
  }

  std::vector<double> selectivity;
  std::vector<double> cost;
  std::vector<Group> groups;
};

}  // namespace riffle::correlated

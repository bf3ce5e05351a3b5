// Takes an item's cost apart, into what each filter and each feature cost by itself.
#pragma once

#include <vector>

#include "explain/logged_item.hpp"

namespace riffle::host {

/// Line i is step i's own, and the features' come after those.
struct Bill {
  struct Line {
    double cost;
    int step;     ///< that paid it
    int feature;  ///< RIFFLE_NONE for the filter's own cost
  };

  std::vector<Line> lines;
  /// For each step, the other lines without which it cannot run: its guards and its features.
  std::vector<std::vector<int>> needs;
  /// The log holds only the sum of some costs that were not stated, and the features got all of it.
  bool apportioned = false;
};

Bill itemise(const LoggedItem& item);

}  // namespace riffle::host

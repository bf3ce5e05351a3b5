// What an item's outcomes settled, and which of them its answers need.
#pragma once

#include <vector>

#include "explain/logged_item.hpp"

namespace riffle::host {

/// What one outcome changed.
struct Settled {
  std::vector<int> queries;
  std::vector<int> blocked;  ///< the filters that it guards, if it was not true
  int open = 0;              ///< queries, afterwards
};

struct Settlement {
  int applicable = 0;
  std::vector<Settled> by_step;
  std::vector<std::uint8_t>
      answer;  ///< for each query; RIFFLE_BLOCKED if it did not apply or was skipped
};

/// Replays the steps on the engine's own residual graph.
Settlement settle(const LoggedItem& item);

/// For conjunctions: lists of steps. A set of steps proves the item's answers if it has one from
/// each list.
std::vector<std::vector<int>> demands_of(const LoggedItem& item, const Settlement& settlement);

}  // namespace riffle::host

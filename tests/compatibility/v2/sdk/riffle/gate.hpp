#pragma once

#include "riffle/strategy.hpp"

namespace riffle {

/// Under a promise of recall, which queries are worth answering for this item?
class Gate : public Strategy {
 public:
  using Role = Gate;
  static constexpr int kRole = RIFFLE_GATE;

  /// The chance, from 0 to 1, with which the open query should be answered. The host raises it as
  /// far as the promise needs, and tosses the coin once it has asked about every query. A gate's
  /// item_begins comes before all this; in its item_ends, a query left unknown is Blocked.
  virtual double chance(Run& run, int query) = 0;
};

}  // namespace riffle

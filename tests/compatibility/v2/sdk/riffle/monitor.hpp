#pragma once

#include "riffle/strategy.hpp"

namespace riffle {

/// Has something changed?
class Monitor : public Strategy {
 public:
  using Role = Monitor;
  static constexpr int kRole = RIFFLE_MONITOR;

  /// Read run.evaluations(), log each test with run.test(), and raise run.signal().
  void item_ends(Run& run) override = 0;
};

}  // namespace riffle

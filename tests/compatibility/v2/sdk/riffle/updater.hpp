#pragma once

#include "riffle/strategy.hpp"

namespace riffle {

/// What are the selectivities now, and what is worth paying to learn?
class Updater : public Strategy {
 public:
  using Role = Updater;
  static constexpr int kRole = RIFFLE_UPDATER;

  /// Read run.evaluations() and run.signals(), and revise the estimates. Give every kind of signal
  /// a meaning, so that the updater works with any monitor.
  void item_ends(Run& run) override = 0;
  /// A ready filter to evaluate in place of the orderer's choice, or kNone to leave it the pick.
  virtual int pick(Run& /*run*/) { return kNone; }
  /// After the orderer's probes: a pending filter to evaluate anyway, or kNone to stop.
  virtual int probe(Run& /*run*/) { return kNone; }
};

}  // namespace riffle

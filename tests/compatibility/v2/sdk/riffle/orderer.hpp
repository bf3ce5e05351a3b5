#pragma once

#include "riffle/strategy.hpp"

namespace riffle {

/// Which filter next, given the residual graph and the estimates?
class Orderer : public Strategy {
 public:
  using Role = Orderer;
  static constexpr int kRole = RIFFLE_ORDERER;

  /// One of run.ready(), which is never empty here.
  virtual int pick(Run& run) = 0;
  /// Once the item is answered: a pending filter to evaluate anyway, or kNone to stop.
  virtual int probe(Run& /*run*/) { return kNone; }
};

}  // namespace riffle

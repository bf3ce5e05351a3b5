// The odds that one filter has changed, held apart for each selectivity that it may have moved to.
#pragma once

#include <riffle/simd.hpp>

#include "grid.hpp"
#include "priors.hpp"

namespace riffle::change_odds {

/// The likelihood ratio of an outcome, which is linear in the new selectivity.
struct Ratio {
  double at_zero;
  double slope;
};

class Odds {
 public:
  double total() const { return total_; }
  /// The false alarms that these odds would go on to raise if nothing has changed.
  double worth() const { return worth_; }

  /// Given a change, the chance of each new selectivity.
  Grid posterior() const {
    Grid chance = odds_;
    for (float& value : chance) value /= total_;
    return chance;
  }
  double mean() const {
    Grid moments{};
    for (int i = 0; i < kPoints; ++i) moments[i] = odds_[i] * kSelectivities[i];
    return sum(moments) / total_;
  }

  /// Shiryaev and Roberts' recursion, R = (kept R + stake) L, at every point.
  RIFFLE_VECTORISED
  void update(double kept, double stake, const Prior& prior, Ratio ratio) {
    const auto old_share = static_cast<float>(kept);
    const auto new_share = static_cast<float>(stake);
    const auto at_zero = static_cast<float>(ratio.at_zero);
    const auto slope = static_cast<float>(ratio.slope);
    Grid next;  // A copy cannot overlap the prior, so the loop vectorises.
    Grid priced;
    for (int i = 0; i < kPoints; ++i) {
      next[i] = (old_share * odds_[i] + new_share * prior.chance()[i]) *
                (at_zero + slope * kSelectivities[i]);
      priced[i] = next[i] * prior.price()[i];
    }
    odds_ = next;
    total_ = sum(next);
    worth_ = sum(priced);
  }

 private:
  Grid odds_{};
  float total_ = 0;
  float worth_ = 0;
};

}  // namespace riffle::change_odds

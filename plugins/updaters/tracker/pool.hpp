// What all the filters together say about change: how often it comes, and where it leads.
#pragma once

#include <algorithm>
#include <cstdint>

#include "belief.hpp"

namespace riffle::tracker {

class Pool {
 public:
  static constexpr int kEvery = 64;  ///< items between revisions

  explicit Pool(double hazard) : assumed_hazard_(hazard), hazard_(hazard) {}

  /// The chance that a filter changes at an item.
  double hazard() const { return hazard_; }
  /// What it changes to: a selectivity, or if `turned`, the chance of false.
  const Grid& fresh(bool turned) const { return turned ? turned_fresh_ : fresh_; }
  const Grid& flat() const { return flat_; }

  /// A filter was observed, so many items after the last time.
  void watched(std::int64_t gap) { exposure_ += static_cast<double>(std::min(gap, kLongestWatch)); }
  void changed() { changes_ += kChangesPerSignal; }

  void revise_fresh(const Grid& mean_belief, int filters) {
    fresh_ = blend(flat_, mean_belief, std::min(kMostAlike, filters / (filters + 2.0)));
    turned_fresh_ = mirrored(fresh_);
  }

  void revise_hazard() {
    changes_ *= 1 - kEvery / kMemory;
    exposure_ *= 1 - kEvery / kMemory;
    hazard_ = std::min(
        (changes_ + kAssumedChanges) / (exposure_ + kAssumedChanges / assumed_hazard_), 0.05);
  }

 private:
  static constexpr std::int64_t kLongestWatch = 20;  ///< a longer gap could hide a change
  static constexpr double kChangesPerSignal = 3;     ///< many changes never become sure enough
  static constexpr double kAssumedChanges = 2;
  static constexpr double kMostAlike = 0.7;  ///< the chance that a change leads to where others are
  static constexpr double kMemory = 2000;    ///< in items

  Grid flat_ = as_if_observed(0.5, 0);
  Grid fresh_ = flat_;
  Grid turned_fresh_ = flat_;
  double assumed_hazard_;
  double hazard_;
  double changes_ = 0;
  double exposure_ = 0;  ///< items for which filters were watched, summed
};

}  // namespace riffle::tracker

// The prices of costs that were never paid. A first try can cost anything, so each is priced where
// a try would break even, and is tried only if it is the best choice at that price.
#pragma once

#include <algorithm>
#include <common/overhead.hpp>
#include <riffle/run.hpp>
#include <utility>
#include <vector>

#include "reach.hpp"
#include "unknown_cost.hpp"
#include "written_order.hpp"

namespace riffle::tracker {

class FirstTries {
 public:
  explicit FirstTries(const WrittenOrder& written) : written_(written) {}

  void learn(std::vector<double> known_costs) { unknown_.assign(std::move(known_costs)); }
  void end_item(const Run& run) { reach_.add_item(run.evaluations().size()); }

  /// Few items come this far, so a find would be used less than the prices assume.
  bool is_outdated(const Run& run) const {
    return 2 * reach_.beyond(run.evaluations().size()) < priced_reach_;
  }

  /// For where the item stands.
  void revise(const Run& run) {
    priced_reach_ = reach_.beyond(run.evaluations().size());
    if (unknown_.known() == 0) return;
    // If the best were written first, there is nothing to find.
    arbitrary_ = 1 / (1 + kOddsOfCare * written_.odds());
    const double filters = std::min(run.filter_count(), kManyFilters);
    const double items_to_come = kItemsForEachPair * filters * filters + kGrowth * reach_.items();
    hoped_ = unknown_.worth_trying_at(items_to_come * priced_reach_ * arbitrary_);
    feared_ = std::max(unknown_.worth_trying_at(0),
                       std::min(kFeared * unknown_.dearest_known(), kQuickestModel));
  }

  /// Of a cost at this place in the written order. Without hope, it comes after every quick test.
  double price(int place, bool hopes) const {
    if (unknown_.known() == 0) return in_written_order(place);
    const double lateness = kLateness * (1 - arbitrary_) * place / unknown_.known();
    return (hopes ? hoped_ : feared_) * (1 + lateness);
  }
  static double in_written_order(int place) { return common::kUntried * (1 + place); }

 private:
  // A stream's length is not known. It is taken to be longer, the more filters were written for it
  // and the longer it has lasted.
  static constexpr double kItemsForEachPair = 20;
  static constexpr int kManyFilters = 40;
  static constexpr double kGrowth = 3;
  static constexpr double kOddsOfCare = 2;
  static constexpr double kLateness = 0.3;  ///< for as many places as there are known costs
  static constexpr double kFeared = 100;
  static constexpr double kQuickestModel = 1e-3;  ///< seconds

  const WrittenOrder& written_;
  UnknownCost unknown_;
  Reach reach_;
  double priced_reach_ = 1;
  double arbitrary_ = 1;  ///< the chance that the written order is
  double hoped_ = 0;
  double feared_ = 0;
};

}  // namespace riffle::tracker

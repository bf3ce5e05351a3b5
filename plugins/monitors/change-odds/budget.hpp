// The account of false alarms. It earns the rate asked for at every item, and pays for the stakes
// on changes. Odds that are withdrawn before they raise an alarm come back to it.
#pragma once

#include <algorithm>

namespace riffle::change_odds {

class Budget {
 public:
  Budget() = default;
  explicit Budget(double alarms_an_item) : income_(alarms_an_item) {}

  void next_item() {
    balance_ = std::min(balance_ + income_, kMostSaved * income_);
    watched_ *= 1 - 1 / kSpentOver;
  }

  /// The stake on a change within so many items of one filter, at `price` false alarms a unit.
  /// All items of all observed filters get about the same, and a filter never observed gets none.
  double stake(double items, double price) {
    watched_ += items;
    const double amount = balance_ * items / watched_;
    balance_ -= price * amount;
    return amount;
  }

  void refund(double alarms) { balance_ += alarms; }

 private:
  // In items.
  static constexpr double kSpentOver = 100;
  static constexpr double kMostSaved = 2000;  ///< so that no burst follows a long idle stretch

  double income_ = 0;
  double balance_ = 0;
  double watched_ = 0;  ///< the items staked on lately, summed over the filters
};

}  // namespace riffle::change_odds

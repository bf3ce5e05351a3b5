// The account of false alarms. It earns the rate asked for at every item, and pays for the stakes
// on changes. Odds that are withdrawn before they raise an alarm come back to it. Changes come in
// spells, so it borrows while alarms are frequent and repays when they are not.
#pragma once

#include <algorithm>

namespace riffle::change_odds {

class Budget {
 public:
  Budget() = default;
  explicit Budget(double alarms_an_item) : income_(alarms_an_item) {}

  void next_item() {
    recent_alarms_ *= 1 - 1 / kRecent;
    const double loan =
        in_spell() ? (kMostOwed * income_ - debt_) / kBorrowedOver : -debt_ / kRepaidOver;
    debt_ += loan;
    balance_ = std::min(balance_ + income_ + loan, kMostSaved * income_);
    claims_ *= 1 - 1 / kSpentOver;
  }

  /// The stake on a change within so many items of one filter, at `price` false alarms a unit.
  /// An outcome saved is worth more where outcomes are far apart, so those items get more.
  double stake(double items, double price) {
    const double claim = items * items / (items + kLongGap);
    claims_ += claim;
    const double amount = balance_ * claim / claims_;
    balance_ -= price * amount;
    return amount;
  }

  /// Takes back a share of one filter's odds, which are worth so many false alarms. High odds are
  /// often a real change's, whose winnings must not pay for false alarms.
  void refund(double share, double worth) {
    balance_ += share * std::min({worth, kHighOdds, kMostRefunded * income_});
  }

  void count_alarm() { recent_alarms_ += 1; }

 private:
  static constexpr double kHighOdds = 0.1;
  // In items.
  static constexpr double kSpentOver = 50;
  static constexpr double kLongGap = 12;
  static constexpr double kRecent = 300;
  static constexpr double kBorrowedOver = 2000;
  static constexpr double kRepaidOver = 3500;  ///< over kMostOwed, so that some income is left
  // In items' income.
  static constexpr double kMostSaved = 2000;  ///< so that no burst follows a long idle stretch
  static constexpr double kMostOwed = 3000;
  static constexpr double kMostRefunded = 200;

  /// Whether there were more alarms lately than false ones would explain.
  bool in_spell() const { return recent_alarms_ > 1 + 2 * income_ * kRecent; }

  double income_ = 0;
  double balance_ = 0;
  double debt_ = 0;
  double claims_ = 0;  ///< of late, summed over the filters
  double recent_alarms_ = 0;
};

}  // namespace riffle::change_odds

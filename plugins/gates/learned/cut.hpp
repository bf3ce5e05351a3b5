// The least chance of a match that is worth its cost, for one account. It moves until the skips
// are forecast to lose the share of the matches that the promise can bear.
#pragma once

#include <riffle/abi.h>

#include <algorithm>
#include <cmath>

namespace riffle::learned {

class Cut {
 public:
  /// What a match is worth, in the unit of cost.
  double worth() const { return usual_cost_ * std::exp(-level_); }

  /// For a query that is worth this many times its cost. Near the cut it falls off smoothly, which
  /// keeps the account's charges even and shows the learner where it is least sure.
  static double chance(double value) { return value < 1 ? value * value * value : 1; }

  /// The slack only leans on the aim: a cut that swings with it pays more at the lows than it saves
  /// at the highs.
  void aim(const riffle_account& account, double recall) {
    least_chance_ = std::min(account.least_chance, 0.5);
    const double allowed = static_cast<double>(account.found) * (1 - recall) / recall;
    const double swing = std::sqrt((allowed + 1) / least_chance_);
    const double lean = kLeastLean + std::max(account.slack, 0.0) / (kUsualSlack * swing);
    share_ = std::min((1 - recall) * std::min(lean, kMostLean), 0.9 * (1 - least_chance_));
  }

  /// So that the level is free of the unit of cost, and of a first guess at it.
  void note_cost(double cost) {
    costs_ = std::min(costs_ + 1, kCostMemory);
    usual_cost_ += (cost - usual_cost_) / costs_;
  }

  /// A step of Robbins and Monro's, for a query with this chance of a match.
  void follow(double match_chance, double asked) {
    matches_ += match_chance;
    const double lost = 1 - std::max(asked, least_chance_);
    const double step = std::max(kLeastStep, 2 / (2 + matches_));
    level_ =
        std::clamp(level_ + std::max(step * match_chance * (1 - lost / share_), -0.5), -30.0, 30.0);
  }

 private:
  static constexpr double kLeastLean = 0.3;
  static constexpr double kMostLean = 2;
  static constexpr double kUsualSlack = 1.25;  ///< in swings, which is how far the bound wanders
  static constexpr double kLeastStep = 0.01;
  static constexpr double kCostMemory = 1000;

  double level_ = -3;
  double share_ = 1;
  double least_chance_ = 1;
  double matches_ = 0;
  double usual_cost_ = 0;
  double costs_ = 0;
};

}  // namespace riffle::learned

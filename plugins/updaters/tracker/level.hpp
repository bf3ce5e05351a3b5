// What all the costs have in common. When they all rise or fall together, as with a new frame size,
// those that are not paid keep up. It moves only if several agree, since one may change alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace riffle::tracker {

class Level {
 public:
  explicit Level(int costs) : quorum_(std::clamp(costs, 2, kMostWitnesses)) {}

  double value() const { return value_; }

  /// One of the costs was paid at `ratio` times what was expected. `scatter` is its variance.
  void witness(int cost, double ratio, double scatter) {
    const double surplus = std::log(std::clamp(ratio, 1 / kFarthest, kFarthest));
    const bool is_news = surplus * surplus > kSignificance * scatter;
    if (!is_news || surplus * least_surplus_ < 0) agreed_.clear();
    if (!is_news) return;
    if (agreed_.empty() || std::abs(surplus) < std::abs(least_surplus_)) least_surplus_ = surplus;
    if (std::ranges::count(agreed_, cost) == 0) agreed_.push_back(cost);
    if (std::ssize(agreed_) < quorum_) return;
    value_ = std::clamp(value_ * std::exp(kRate * least_surplus_), 1e-6, 1e6);
    agreed_.clear();
  }

 private:
  static constexpr int kMostWitnesses = 4;
  static constexpr double kSignificance = 2;  ///< the least z, squared, of each
  static constexpr double kRate = 0.25;
  static constexpr double kFarthest = 100;

  int quorum_;
  double value_ = 1;
  std::vector<int> agreed_;  ///< the costs whose payments, all in a row, were off to one side
  double least_surplus_ = 0;
};

}  // namespace riffle::tracker

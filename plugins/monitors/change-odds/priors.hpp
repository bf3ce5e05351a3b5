// Where a change may lead, from each selectivity. At first almost anywhere; then the alarms show
// which moves are common among filters of like selectivity.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "grid.hpp"

namespace riffle::change_odds {

class Prior {
 public:
  explicit Prior(double from) : from_(from) {
    for (int i = 0; i < kPoints; ++i) {
      const double to = kSelectivities[i];
      vague_[i] = static_cast<float>(std::min(std::pow((to - from) / kSmallChange, 2), 1.0));
      // The odds pass 1 by a leap, so an alarm uses up more than 1. With the overshoot uniform
      // within one step of the log odds, this is the mean of 1 / odds at the alarm.
      const double step = std::log(std::max(to / from, (1 - to) / (1 - from)));
      price_[i] = static_cast<float>(-std::expm1(-step) / step);
    }
    const float total = sum(vague_);
    for (float& value : vague_) value /= total;
    blend();
  }

  const Grid& chance() const { return chance_; }
  /// The false alarms that a unit of odds on each selectivity goes on to raise.
  const Grid& price() const { return price_; }
  double mean_price() const { return mean_price_; }

  /// A filter has moved from that selectivity. The same move from here becomes likelier.
  void learn(double from, const Grid& to) {
    const auto likeness = static_cast<float>(1 - std::abs(from_ - from) / kReach);
    if (likeness <= 0) return;
    const auto offset = static_cast<int>(std::lround((from_ - from) * kPoints));
    for (float& value : moves_) value *= 1 - likeness / kMemory;
    for (int i = std::max(offset, 0); i < std::min(kPoints + offset, kPoints); ++i) {
      moves_[i] += likeness * to[i - offset];
    }
    blend();
  }

 private:
  /// The vague prior is uniform, but thinner within this distance: small changes matter little.
  static constexpr double kSmallChange = 0.25;
  static constexpr double kReach = 0.3;  ///< filters further apart learn nothing from each other
  // In alarms. The vague prior keeps a fifth of the weight or more, for changes of a new kind.
  static constexpr float kVagueWorth = 2;
  static constexpr float kMemory = 8;

  void blend() {
    const float total = kVagueWorth + sum(moves_);
    mean_price_ = 0;
    for (int i = 0; i < kPoints; ++i) {
      chance_[i] = (kVagueWorth * vague_[i] + moves_[i]) / total;
      mean_price_ += chance_[i] * price_[i];
    }
  }

  Grid chance_{};
  Grid price_{};
  double mean_price_ = 0;
  double from_;
  Grid vague_{};
  Grid moves_{};
};

class Priors {
 public:
  Priors() {
    for (int row = 0; row < kRows; ++row) rows_.emplace_back((row + 0.5) / kRows);
  }

  const Prior& from(double selectivity) const {
    return rows_[std::min(static_cast<int>(selectivity * kRows), kRows - 1)];
  }

  void learn(double from, const Grid& to) {
    for (Prior& row : rows_) row.learn(from, to);
  }

 private:
  static constexpr int kRows = 4 * kPoints;  ///< an even multiple, so that no step is 0

  std::vector<Prior> rows_;
};

}  // namespace riffle::change_odds

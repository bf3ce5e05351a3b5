// Finds correlated filters. For each filter it compares the errors of its forecasts after some
// earlier outcome in the same item with its errors at other times.
#pragma once

#include <algorithm>
#include <bit>
#include <riffle/run.hpp>
#include <span>
#include <vector>

namespace riffle::tracker {

class Screen {
 public:
  struct Finding {
    int partner = kNone;
    Evidence evidence;
  };

  explicit Screen(int filters)
      : width_(width_for(filters)), totals_(filters), cells_(width_ * filters) {}

  /// `error` is the outcome of the item's latest evaluation, less its forecast.
  Finding observe(const Run& run, int filter, double error) {
    const auto evaluations = run.evaluations();
    const std::span<Cell> row = cells_of(filter);
    const int latest = evaluations.size() - 1;
    for (int index = std::max(latest - kLookBack, 0); index < latest; ++index) {
      const Evaluation earlier = evaluations[index];
      const int key = 2 * earlier.filter + static_cast<int>(earlier.passed());
      Cell& cell = row[key & (width_ - 1)];
      if (cell.key != key) {
        // Where keys share a cell, the most frequent one ends up holding it.
        if (--cell.tenure > 0) continue;
        cell = {.key = key};
      }
      cell.tenure = std::min(cell.tenure + 1, kLongestTenure);
      cell.count += 1;
      cell.sum += static_cast<float>(error);
    }
    Totals& totals = totals_[filter];
    ++totals.count;
    totals.sum += error;
    totals.squares += error * error;
    if (totals.count == kMemory) halve(filter);
    return totals.count % kTestEvery == 0 ? test(filter) : Finding{};
  }

  /// Its forecasts are made differently from now on.
  void forget(int filter) {
    std::ranges::fill(cells_of(filter), Cell{});
    totals_[filter] = {};
  }

 private:
  static constexpr std::size_t kMostCells = 1 << 20;
  static constexpr std::size_t kNarrowest = 16;
  static constexpr std::size_t kWidest = 256;
  static constexpr int kLookBack = 12;
  static constexpr int kLongestTenure = 32;
  static constexpr int kMemory = 1 << 15;
  static constexpr int kTestEvery = 32;
  static constexpr double kThreshold = 20;
  static constexpr double kLeastDifference = 0.15;
  static constexpr double kLeastCount = 8;
  static constexpr double kLeastVariance = 0.1;  ///< rare outcomes are far from normal

  struct Cell {
    int key = kNone;
    int tenure = 0;
    float count = 0;
    float sum = 0;
  };
  struct Totals {
    int count = 0;
    double sum = 0;
    double squares = 0;
  };

  /// A cell for each outcome of each filter, if there is room.
  static std::size_t width_for(std::size_t filters) {
    const std::size_t room = std::bit_floor(kMostCells / std::max<std::size_t>(filters, 1));
    return std::clamp(std::min(std::bit_ceil(2 * filters), room), kNarrowest, kWidest);
  }

  std::span<Cell> cells_of(int filter) {
    return std::span(cells_).subspan(filter * width_, width_);
  }

  void halve(int filter) {
    Totals& totals = totals_[filter];
    totals = {totals.count / 2, totals.sum / 2, totals.squares / 2};
    for (Cell& cell : cells_of(filter)) {
      cell.count /= 2;
      cell.sum /= 2;
    }
  }

  /// The largest two-sample z, squared, among differences that are large enough to matter.
  Finding test(int filter) {
    const Totals& totals = totals_[filter];
    const double variance = std::max(totals.squares / totals.count, kLeastVariance);
    Finding found{kNone, {kThreshold, kThreshold}};
    for (const Cell& cell : cells_of(filter)) {
      const double inside = cell.count;
      const double outside = totals.count - inside;
      if (std::min(inside, outside) < kLeastCount) continue;
      const double difference = cell.sum / inside - (totals.sum - cell.sum) / outside;
      const double z2 = difference * difference * inside * outside / (totals.count * variance);
      if (z2 > found.evidence.statistic && std::abs(difference) > kLeastDifference) {
        const int partner = cell.key / 2;
        found = {partner, {z2, kThreshold, static_cast<double>(partner)}};
      }
    }
    return found;
  }

  std::size_t width_;
  std::vector<Totals> totals_;
  std::vector<Cell> cells_;
};

}  // namespace riffle::tracker

// Predicts an item's time from its tokens, with a bound that it rarely exceeds.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <common/linear_cost.hpp>
#include <deque>
#include <vector>

namespace riffle::triage {

/// A broken line through the mean of each octave of length, so that it can follow a model that
/// truncates long texts or is quadratic in them.
class CostModel {
 public:
  void add(int tokens, double time) {
    // A model's first call is often far slower than the rest.
    if (++seen_ == 2 || recent_.size() == kMemory) recent_.pop_front();
    recent_.push_back({static_cast<double>(tokens), time});
  }
  std::int64_t seen() const { return seen_; }

  /// `risk` is the chance that an item takes longer than its bound.
  void fit(double risk) {
    if (recent_.empty()) return;
    std::array<common::LinearCost, 33> octaves;
    std::array<int, 33> counts{};
    line_ = {};
    for (const auto [tokens, time] : recent_) {
      const int octave = std::ilogb(tokens + 1);
      octaves[octave].add(tokens, time);
      ++counts[octave];
      line_.add(tokens, time);
    }
    knots_.clear();
    for (std::size_t i = 0; i < octaves.size(); ++i) {
      if (counts[i] >= kLeastForKnot)
        knots_.push_back({octaves[i].mean_tokens(), octaves[i].mean_time()});
    }

    std::vector<double> ratios;
    for (const auto [tokens, time] : recent_) ratios.push_back(time / predict(tokens));
    // Of n ratios, a new one exceeds the k-th largest with the chance k / (n + 1).
    const double rank = risk * static_cast<double>(ratios.size() + 1);
    const auto chosen = ratios.begin() + std::max(static_cast<int>(rank) - 1, 0);
    std::ranges::nth_element(ratios, chosen, std::greater());
    // Too few were seen to hold such a rare one, so allow twice the worst excess.
    margin_ = 1 + std::max(*chosen - 1, 0.0) * (rank < 1 ? 2 : 1);
  }

  /// Positive, so that it can be divided by.
  double predict(double tokens) const {
    return std::max({on_line(tokens), kLeastShare * line_.mean_time(), 1e-100});
  }
  double margin() const { return margin_; }

 private:
  static constexpr std::size_t kMemory = 2000;
  static constexpr int kLeastForKnot = 8;
  static constexpr double kLeastShare = 0.01;

  struct Point {
    double tokens;
    double time;
  };

  double on_line(double tokens) const {
    if (knots_.empty()) return line_.predict(tokens);
    const auto above = std::ranges::upper_bound(knots_, tokens, {}, &Point::tokens);
    if (above == knots_.begin() || above == knots_.end()) {
      const Point& last = above == knots_.begin() ? knots_.front() : knots_.back();
      return last.time + line_.slope() * (tokens - last.tokens);
    }
    const Point& below = above[-1];
    return std::lerp(below.time, above->time,
                     (tokens - below.tokens) / (above->tokens - below.tokens));
  }

  std::deque<Point> recent_;
  std::int64_t seen_ = 0;
  common::LinearCost line_;
  std::vector<Point> knots_;
  double margin_ = 1;
};

}  // namespace riffle::triage

// The greedy rule: a filter's score is its yield times the weight of its open queries, and a query
// weighs more the poorer its remaining filters are. For one query this is the optimal order,
// c / (1 - s).
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <riffle/run.hpp>
#include <span>
#include <utility>
#include <vector>

namespace riffle::planner {

class Ranking {
 public:
  Ranking(const Run& run, std::span<const double> yield)
      : run_(run),
        yield_(yield),
        power_(run.filter_count()),
        weight_(run.query_count()),
        gain_(run.filter_count()),
        bounds_((run.filter_count() + kBlock - 1) / kBlock) {}

  /// Zero once the query is decided.
  double weight(int query) const { return weight_[query]; }
  double score(int filter) const { return std::max(gain_[filter], 0.0) * yield_[filter]; }

  void begin_item() {
    std::ranges::fill(gain_, 0);
    std::ranges::fill(weight_, 0);
    std::ranges::fill(bounds_, std::numeric_limits<double>::infinity());
    for (int filter = 0; filter < run_.filter_count(); ++filter) {
      power_[filter] = yield_[filter] * run_.open_queries(filter);
    }
    double exponents = 0;
    int open = 0;
    for (int query = 0; query < run_.query_count(); ++query) {
      if (!run_.is_open(query)) continue;
      weight_[query] = ease(query);
      exponents += std::ilogb(weight_[query]);
      ++open;
    }
    typical_ease_ = std::ldexp(1.0, static_cast<int>(exponents / open));
    for (int query = 0; query < run_.query_count(); ++query) {
      if (!run_.is_open(query)) continue;
      const double weight = weight_[query] = weight_at(weight_[query]);
      for (const int filter : run_.filters_of(query)) gain_[filter] += weight;
    }
  }

  void retire(int filter) { power_[filter] = 0; }

  /// After one of its filters has retired.
  void reweigh(int query) {
    const std::span<const int> filters = run_.filters_of(query);
    const double weight = run_.is_open(query) ? weight_at(ease(query)) : 0;
    const double rise = weight - std::exchange(weight_[query], weight);
    for (const int filter : filters) gain_[filter] += rise;
    if (rise <= 0 || bounds_.size() == 1) return;
    for (const int filter : filters) raise(filter);
  }

  /// The filter's score may have risen. Falls need no notice.
  void raise(int filter) {
    double& bound = bounds_[filter / kBlock];
    bound = std::max(bound, score(filter));
  }

  /// The pending filter in an open query with the highest score.
  int best() {
    while (true) {
      const auto top = std::ranges::max_element(bounds_);
      const int first = static_cast<int>(top - bounds_.begin()) * kBlock;
      int best = kNone;
      double most = -1;
      for (int filter = first; filter < std::min(first + kBlock, run_.filter_count()); ++filter) {
        const double value = score(filter);
        if (value <= most || run_.open_queries(filter) == 0 || !run_.is_pending(filter)) continue;
        best = filter;
        most = value;
      }
      *top = most;
      if (std::ranges::max_element(bounds_) == top) return best;
    }
  }

 private:
  static constexpr int kBlock = 128;

  double ease(int query) const {
    double total = 0;
    for (const int filter : run_.filters_of(query)) total += power_[filter];
    return total;
  }
  /// Bounded, so that a nearly free filter still goes first, and so that the rounding left by a
  /// heavy query does not drown the light ones.
  double weight_at(double ease) const {
    const double hardness = std::clamp(typical_ease_ / ease, 0.25, 16.0);
    return hardness * hardness;
  }

  const Run& run_;
  std::span<const double> yield_;
  std::vector<double> power_;  ///< yield times open queries, when the item began
  std::vector<double> weight_;
  std::vector<double> gain_;  ///< the weight of a filter's open queries
  double typical_ease_ = 1;
  std::vector<double> bounds_;  ///< no score in a block of filters is higher
};

}  // namespace riffle::planner

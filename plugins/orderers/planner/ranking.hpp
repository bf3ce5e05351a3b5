// The greedy rule: a filter's score is its yield times the weight of its open queries, and a query
// weighs more the poorer its remaining filters are. For one query this is the optimal order,
// c / (1 - s).
#pragma once

#include <algorithm>
#include <cmath>
#include <common/tournament.hpp>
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
        shift_(run.filter_count() <= 1 << kWholeBits ? kWholeBits : kBlockBits),
        blocks_(((run.filter_count() - 1) >> shift_) + 1),
        bounds_(blocks_) {}

  /// Zero once the query is decided.
  double weight(int query) const { return weight_[query]; }
  /// The share of the recent items that began unlike the one before.
  double restlessness() const { return restless_; }
  double score(int filter) const { return std::max(gain_[filter], 0.0) * yield_[filter]; }

  /// `is_whole`: every query is open, and nothing is evaluated.
  void begin_item(bool is_whole) {
    for (int block = 0; block < blocks_; ++block)
      bounds_.set(block, -std::numeric_limits<double>::infinity());
    for (int filter = 0; filter < run_.filter_count(); ++filter) {
      power_[filter] = yield_[filter] * run_.open_queries(filter);
    }
    const bool is_alike = is_whole && is_like_opening();
    if (run_.evaluations().empty()) restless_ += ((is_alike ? 0 : 1) - restless_) / 16;
    if (is_alike) {
      weight_ = opening_.weight;
      gain_ = opening_.gain;
      typical_ease_ = opening_.typical_ease;
      return;
    }
    weigh_all();
    if (is_whole) opening_ = {power_, weight_, gain_, typical_ease_};
  }

  void retire(int filter) { power_[filter] = 0; }

  /// After one of its filters has retired.
  void reweigh(int query) {
    const std::span<const int> filters = run_.filters_of(query);
    const bool is_open = run_.is_open(query);
    if (is_open && filters.size() > kMostWeighings &&
        run_.pending_filters(query) % (1 + filters.size() / kMostWeighings) != 0) {
      return;
    }
    const double weight = is_open ? weight_at(ease(query)) : 0;
    const double rise = weight - std::exchange(weight_[query], weight);
    double* gain = gain_.data();
#pragma GCC unroll 4
    for (const int filter : filters) gain[filter] += rise;
    if (rise <= 0 || blocks_ == 1) return;
    for (const int filter : filters) raise(filter);
  }

  /// The filter's score may have risen. Falls need no notice.
  void raise(int filter) {
    const int block = filter >> shift_;
    if (-score(filter) < bounds_.key(block)) bounds_.set(block, -score(filter));
  }

  /// The pending filter in an open query with the highest score.
  int best() {
    for (int block = bounds_.winner();;) {
      const int stop = std::min((block + 1) << shift_, run_.filter_count());
      int best = kNone;
      double most = -1;
      for (int filter = block << shift_; filter < stop; ++filter) {
        const double value = gain_[filter] * yield_[filter];
        if (value <= most && best != kNone) continue;
        if (run_.open_queries(filter) == 0 || !run_.is_pending(filter)) continue;
        best = filter;
        most = std::max(value, 0.0);
      }
      bounds_.set(block, -most);
      if (bounds_.least() == -most) return best;
      block = bounds_.winner();
    }
  }

 private:
  static constexpr int kWholeBits = 7;  ///< so few filters are one block
  static constexpr int kBlockBits = 4;
  static constexpr double kAlike = 0.002;  ///< the mean square of the powers' relative changes
  /// For a query in an item: one outcome hardly moves the weight of a long one.
  static constexpr std::size_t kMostWeighings = 128;

  /// The weights with which an item began.
  struct Opening {
    std::vector<double> power;
    std::vector<double> weight;
    std::vector<double> gain;
    double typical_ease = 1;
  };

  bool is_like_opening() const {
    double moved = 0;
    for (std::size_t filter = 0; filter < opening_.power.size(); ++filter) {
      const double change = (power_[filter] - opening_.power[filter]) /
                            (power_[filter] + opening_.power[filter] + 1e-300);
      moved += change * change;
    }
    return moved < kAlike * static_cast<double>(opening_.power.size());
  }

  void weigh_all() {
    std::ranges::fill(gain_, 0);
    std::ranges::fill(weight_, 0);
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
  Opening opening_;
  double restless_ = 0;
  int shift_;  ///< from a filter to its block
  int blocks_;
  common::Tournament bounds_;  ///< negated; no score in a block of filters is higher
};

}  // namespace riffle::planner

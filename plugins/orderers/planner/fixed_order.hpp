// One order of all the filters, for when they are quicker than any choice among them. Next in it is
// the filter that is expected to close the most queries for what it is expected to cost.
#pragma once

#include <algorithm>
#include <common/decisive.hpp>
#include <queue>
#include <riffle/run.hpp>
#include <utility>
#include <vector>

namespace riffle::planner {

class FixedOrder {
 public:
  explicit FixedOrder(const Run& run) : run_(run), decisive_(common::decisive_outcomes(run)) {}

  bool empty() const { return order_.empty(); }

  void revise() {
    order_.clear();
    open_.assign(run_.query_count(), 1);
    is_bought_.assign(run_.feature_count(), false);
    std::priority_queue<std::pair<double, int>> best;
    for (int filter = 0; filter < run_.filter_count(); ++filter) {
      if (!run_.queries_of(filter).empty()) best.emplace(score(filter), filter);
    }
    while (!best.empty()) {
      // Scores mostly fall, so only the leader's is brought up to date.
      const auto [former, filter] = best.top();
      best.pop();
      if (const double now = score(filter); now < kNearly * former) {
        best.emplace(now, filter);
        continue;
      }
      order_.push_back(filter);
      for (const int feature : run_.features_of(filter)) is_bought_[feature] = true;
      for (const int query : run_.queries_of(filter))
        open_[query] = std::max(open_[query] * (1 - decides(filter)), kLeast);
    }
  }

  void turn_to_another_item() { next_ = 0; }

  int pick() {
    while (run_.open_queries(order_[next_]) == 0 || !run_.is_pending(order_[next_])) ++next_;
    int filter = order_[next_];
    while (!run_.is_ready(filter)) {
      filter = *std::ranges::find_if(run_.guards_of(filter),
                                     [&](int guard) { return run_.is_pending(guard); });
    }
    return filter;
  }

 private:
  static constexpr double kNearly = 0.95;
  static constexpr double kLeast = 1e-30;

  double decides(int filter) const {
    return 0.5 + decisive_[filter] * (run_.selectivity(filter) - 0.5);
  }

  double score(int filter) const {
    double queries = 0;
    double needed = 0;
    for (const int query : run_.queries_of(filter)) {
      queries += open_[query];
      needed += open_[query] * (1 - needed);
    }
    double cost = std::max(run_.own_cost(filter), kLeast);
    for (const int guard : run_.guards_of(filter)) cost += run_.own_cost(guard);
    for (const int feature : run_.features_of(filter))
      cost += is_bought_[feature] ? 0 : run_.feature_cost(feature);
    return decides(filter) * (queries / needed) / cost;
  }

  const Run& run_;
  std::vector<double> decisive_;
  std::vector<int> order_;
  std::size_t next_ = 0;
  // While it is revised.
  std::vector<double> open_;  ///< each query's chance of that
  std::vector<bool> is_bought_;
};

}  // namespace riffle::planner

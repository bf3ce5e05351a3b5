// The cheapest set of evaluations that proves an item's answers, given all its outcomes. A query
// with no false filter needs all of them; the others need one false filter each, with its guards
// and features. Local search finds a good set, and branch and bound tries to prove it best.
#pragma once

#include <algorithm>
#include <common/cover.hpp>
#include <cstdint>
#include <limits>
#include <riffle/run.hpp>
#include <span>
#include <vector>

namespace riffle::clairvoyant {

class Certificate {
 public:
  explicit Certificate(Run& run)
      : run_(run),
        peeks_(run.filter_count()),
        taken_(run.filter_count()),
        barred_(run.filter_count()),
        feature_users_(run.feature_count()),
        refutations_(run.query_count()),
        yield_(run.filter_count()),
        slack_(run.filter_count()),
        cover_(run, yield_) {}

  std::span<const int> filters() const { return best_; }

  /// Returns whether the set is proven cheapest.
  bool find(std::int64_t steps, std::int64_t nodes) {
    release(0);
    for (int filter = 0; filter < run_.filter_count(); ++filter) {
      const bool useful = run_.is_pending(filter) && run_.open_queries(filter) > 0;
      peeks_[filter] = useful ? run_.peek(filter) : Run::Peek{Outcome::Blocked, 0};
    }
    take_inevitable();
    search_locally(steps);
    nodes_left_ = nodes;
    branch(0);
    return nodes_left_ >= 0;
  }

 private:
  bool is_false(int filter) const { return peeks_[filter].outcome == Outcome::False; }
  bool is_option(int filter) const { return is_false(filter) && barred_[filter] == 0; }

  /// Adds the filter after its guards, and returns what that adds to the cost.
  double take(int filter) {
    if (taken_[filter] || peeks_[filter].outcome == Outcome::Blocked) return 0;
    double cost = peeks_[filter].own_cost;
    for (const int guard : run_.guards_of(filter)) cost += take(guard);
    for (const int feature : run_.features_of(filter)) {
      if (feature_users_[feature]++ == 0 && !run_.feature_paid(feature))
        cost += run_.feature_cost(feature);
    }
    if (is_false(filter)) {
      for (const int query : run_.queries_of(filter)) ++refutations_[query];
    }
    taken_[filter] = true;
    chosen_.push_back(filter);
    return cost;
  }

  /// Undoes all but the first `count` takings.
  void release(std::size_t count) {
    for (; chosen_.size() > count; chosen_.pop_back()) {
      const int filter = chosen_.back();
      taken_[filter] = false;
      for (const int feature : run_.features_of(filter)) --feature_users_[feature];
      if (!is_false(filter)) continue;
      for (const int query : run_.queries_of(filter)) --refutations_[query];
    }
  }

  double price(int filter) {
    const std::size_t mark = chosen_.size();
    const double cost = take(filter);
    release(mark);
    return cost;
  }

  int options(int query) const {
    return static_cast<int>(std::ranges::count_if(run_.filters_of(query),
                                                  [&](int filter) { return is_option(filter); }));
  }

  void take_inevitable() {
    refutable_.clear();
    for (int query = 0; query < run_.query_count(); ++query) {
      if (!run_.is_open(query)) continue;
      const int count = options(query);
      if (count > 1) {
        refutable_.emplace_back(count, query);
        continue;
      }
      for (const int filter : run_.filters_of(query)) {
        if (count == 0 || is_false(filter)) take(filter);
      }
    }
    std::ranges::sort(refutable_);
  }

  void search_locally(std::int64_t steps) {
    for (int filter = 0; filter < run_.filter_count(); ++filter) {
      yield_[filter] = is_false(filter) ? 1 / std::clamp(price(filter), 1e-12, 1e24) : 0;
    }
    cover_.reset([&](int query) {
      const int count = run_.is_open(query) && refutations_[query] == 0 ? options(query) : 0;
      return count > 0 ? 1.0 / count : 0;
    });
    cover_.repair();
    const auto size = std::ssize(cover_.members().values());
    cover_.search(steps * size);

    const std::size_t mark = chosen_.size();
    least_ = 0;
    for (const int filter : cover_.members().values()) least_ += take(filter);
    best_ = chosen_;
    release(mark);
  }

  /// A lower bound on the cost still to come, by dual ascent: each query in turn is charged what
  /// all its filters' own costs can still bear.
  double bound() {
    for (int filter = 0; filter < run_.filter_count(); ++filter)
      slack_[filter] = peeks_[filter].own_cost;
    double total = 0;
    for (const auto& [count, query] : refutable_) {
      if (refutations_[query] > 0) continue;
      double charge = std::numeric_limits<double>::infinity();
      for (const int filter : run_.filters_of(query)) {
        if (is_option(filter)) charge = std::min(charge, slack_[filter]);
      }
      total += charge;
      if (charge == 0) continue;
      for (const int filter : run_.filters_of(query))
        slack_[filter] -= is_option(filter) ? charge : 0;
    }
    return total;
  }

  void branch(double cost) {
    if (--nodes_left_ < 0 || cost + bound() >= least_ * (1 - 1e-12)) return;
    const auto hardest = std::ranges::find_if(
        refutable_, [&](const auto& entry) { return refutations_[entry.second] == 0; });
    if (hardest == refutable_.end()) {
      least_ = cost;
      best_ = chosen_;
      return;
    }
    // A filter that has had its branch is barred from the later ones.
    const std::span<const int> filters = run_.filters_of(hardest->second);
    const std::size_t mark = chosen_.size();
    for (const int filter : filters) {
      if (is_option(filter) && nodes_left_ >= 0) {
        branch(cost + take(filter));
        release(mark);
      }
      ++barred_[filter];
    }
    for (const int filter : filters) --barred_[filter];
  }

  Run& run_;
  std::vector<Run::Peek> peeks_;
  std::vector<bool> taken_;
  std::vector<int> barred_;
  std::vector<int> feature_users_;
  std::vector<int> refutations_;  ///< of each query: its false filters among those taken
  std::vector<double> yield_;
  std::vector<double> slack_;
  common::Cover cover_;
  std::vector<std::pair<int, int>>
      refutable_;            ///< how many false filters, and the query; fewest first
  std::vector<int> chosen_;  ///< each after its guards
  std::vector<int> best_;
  double least_ = 0;  ///< the cost of best_, the inevitable aside
  std::int64_t nodes_left_ = 0;
};

}  // namespace riffle::clairvoyant

// Each filter's yield: its chance of false for each unit of cost, as things stand in this item.
// A guarded filter is taken together with its pending guards, and a feature's cost is split among
// the filters that would use it.
#pragma once

#include <algorithm>
#include <cstring>
#include <riffle/run.hpp>
#include <span>
#include <utility>
#include <vector>

namespace riffle::planner {

class Prospects {
 public:
  explicit Prospects(const Run& run)
      : run_(run),
        pass_(run.filter_count()),
        cost_(run.filter_count()),
        yield_(run.filter_count()),
        seen_selectivity_(run.filter_count()),
        seen_cost_(run.filter_count()),
        demand_(run.feature_count()) {
    list_entangled();
  }

  /// Zero for a filter that is not pending.
  std::span<const double> yields() const { return yield_; }
  double pass(int filter) const { return pass_[filter]; }

  void begin_item() {
    version_ = run_.estimates_version();
    for (int filter = 0; filter < run_.filter_count(); ++filter) read(filter);
    read_entangled([](int /*filter*/) {});
  }

  void retire(int filter) { yield_[filter] = 0; }

  /// Follows the estimates, guards and features, and calls `moved(filter)` for each new yield.
  template <class Moved>
  void refresh(Moved moved) {
    if (std::exchange(version_, run_.estimates_version()) != version_) read_revised(moved);
    read_entangled(moved);
  }

 private:
  // Bounds that keep every yield positive and finite.
  static constexpr double kLeastChance = 1e-4;
  static constexpr double kLeastCost = 1e-12;
  static constexpr double kMostCost = 1e24;

  /// Those with guards or features, each after its guards.
  void list_entangled() {
    std::vector<bool> listed(run_.filter_count());
    for (int query = 0; query < run_.query_count(); ++query) {
      for (const int filter : run_.filters_of(query)) {
        if (listed[filter]) continue;
        listed[filter] = true;
        if (is_entangled(filter)) entangled_.push_back(filter);
      }
    }
  }
  bool is_entangled(int filter) const {
    return !run_.guards_of(filter).empty() || !run_.features_of(filter).empty();
  }

  void set(int filter, double pass, double cost) {
    pass_[filter] = pass;
    cost_[filter] = std::clamp(cost, kLeastCost, kMostCost);
    yield_[filter] = run_.is_pending(filter) ? std::max(1 - pass, kLeastChance) / cost_[filter] : 0;
  }
  void read(int filter) {
    set(filter, seen_selectivity_[filter] = run_.selectivity(filter),
        seen_cost_[filter] = run_.own_cost(filter));
  }

  template <class Moved>
  void read_revised(Moved moved) {
    constexpr int kBlock = 64;
    const riffle_state& state = run_.state();
    for (int first = 0; first < run_.filter_count(); first += kBlock) {
      const int stop = std::min(first + kBlock, run_.filter_count());
      const std::size_t bytes = (stop - first) * sizeof(double);
      if (std::memcmp(&seen_selectivity_[first], state.selectivity + first, bytes) == 0 &&
          std::memcmp(&seen_cost_[first], state.own_cost + first, bytes) == 0) {
        continue;
      }
      for (int filter = first; filter < stop; ++filter) {
        if (seen_selectivity_[filter] == run_.selectivity(filter) &&
            seen_cost_[filter] == run_.own_cost(filter)) {
          continue;
        }
        read(filter);
        moved(filter);
      }
    }
  }

  template <class Moved>
  void read_entangled(Moved moved) {
    if (entangled_.empty()) return;
    std::ranges::fill(demand_, 0);
    for (const int filter : entangled_) {
      for (const int feature : run_.features_of(filter)) demand_[feature] += use(filter);
    }
    for (const int filter : entangled_) {
      double pass = 1;
      double cost = 0;
      for (const int guard : run_.guards_of(filter)) {
        if (!run_.is_pending(guard)) continue;
        cost += pass * cost_[guard];
        pass *= pass_[guard];
      }
      const double before = yield_[filter];
      set(filter, pass * run_.selectivity(filter),
          cost + pass * (run_.own_cost(filter) + feature_share(filter)));
      if (yield_[filter] != before) moved(filter);
    }
  }

  /// How many queries the filter is expected to decide.
  double use(int filter) const {
    if (!run_.is_pending(filter)) return 0;
    return std::max(1 - run_.selectivity(filter), kLeastChance) * run_.open_queries(filter);
  }

  double feature_share(int filter) const {
    double total = 0;
    for (const int feature : run_.features_of(filter)) {
      if (run_.feature_paid(feature) || demand_[feature] == 0) continue;
      total += run_.feature_cost(feature) * use(filter) / demand_[feature];
    }
    return total;
  }

  const Run& run_;
  std::vector<double> pass_;
  std::vector<double> cost_;
  std::vector<double> yield_;
  std::vector<double> seen_selectivity_;
  std::vector<double> seen_cost_;
  std::vector<int> entangled_;
  std::vector<double> demand_;  ///< for each feature, the use of its filters
  std::uint64_t version_ = 0;
};

}  // namespace riffle::planner

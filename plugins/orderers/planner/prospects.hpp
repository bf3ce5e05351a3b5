// Each filter's yield: its chance of false for each unit of cost, as things stand in this item.
// A guarded filter is taken together with its pending guards, and a feature's cost is split among
// the filters that would use it.
#pragma once

#include <algorithm>
#include <cstring>
#include <queue>
#include <riffle/run.hpp>
#include <span>
#include <utility>
#include <vector>

namespace riffle::planner {

class Prospects {
 public:
  explicit Prospects(const Run& run)
      : run_(run),
        filters_(run.filter_count()),
        yield_(run.filter_count()),
        safe_yield_(run.filter_count()),
        seen_selectivity_(run.filter_count()),
        seen_cost_(run.filter_count()),
        users_(run.feature_count()),
        demand_(run.feature_count()),
        shares_(run.query_count()) {
    list_entangled();
  }

  /// Zero for a filter that is not pending.
  std::span<const double> yields() const { return yield_; }
  /// The same, less what a true outcome would cost a plan in repairs.
  std::span<const double> safe_yields() const { return safe_yield_; }
  double pass(int filter) const { return filters_[filter].pass; }
  bool is_guard(int filter) const { return !filters_[filter].dependents.empty(); }

  void begin_item() {
    version_ = run_.estimates_version();
    for (int filter = 0; filter < run_.filter_count(); ++filter) read(filter);
    weigh_demand();
    for (const int filter : entangled_) price(filter);
  }

  void retire(const Evaluation& evaluation) {
    yield_[evaluation.filter] = safe_yield_[evaluation.filter] = 0;
    mark_all(filters_[evaluation.filter].dependents);
    for (const int feature : run_.features_of(evaluation.filter)) {
      if (std::exchange(demand_[feature], 0) > 0) mark_all(users_[feature]);
    }
  }

  /// Follows the estimates, guards and features, and calls `moved(filter)` for each new yield.
  template <class Moved>
  void refresh(Moved moved) {
    if (version_ != run_.estimates_version() && ++unread_ * kCompared >= run_.filter_count())
      read_revised(moved);
    if (featured_ > 0 && ++unweighed_ * kWeighed >= featured_) {
      weigh_demand();
      for (int feature = 0; feature < run_.feature_count(); ++feature) {
        if (demand_[feature] > 0) mark_all(users_[feature]);
      }
    }
    while (!marked_.empty()) {
      const int filter = entangled_[marked_.top()];
      marked_.pop();
      filters_[filter].is_marked = false;
      const double before = yield_[filter];
      price(filter);
      if (yield_[filter] == before) continue;
      moved(filter);
      mark_all(filters_[filter].dependents);
    }
  }

 private:
  // Bounds that keep every yield positive and finite.
  static constexpr double kLeastChance = 1e-4;
  static constexpr double kLeastCost = 1e-12;
  static constexpr double kMostCost = 1e24;
  static constexpr double kUpset = 0.8;           ///< what a repair adds, in costs of the filter
  static constexpr double kMostUpsetting = 0.15;  ///< a likelier pass is hardly a surprise
  // So that a pick's time does not grow with the problem.
  static constexpr int kCompared = 512;  ///< estimates looked at for each pick, on average
  static constexpr int kWeighed = 64;    ///< tests of features priced for each pick, on average
  static constexpr int kDeepest = 8;     ///< behind a longer chain of guards, nothing is seen

  struct Filter {
    double pass = 0;
    double cost = 0;
    int depth = 0;     ///< of its pending guards
    int turn = kNone;  ///< its place among the entangled
    bool is_marked = false;
    std::vector<int> dependents;
  };

  /// A query's chance of staying open after the tests of one feature that were counted so far.
  struct Share {
    std::uint64_t weighing = 0;
    double undecided = 1;
  };

  /// Those with guards or features, each after its guards.
  void list_entangled() {
    for (int query = 0; query < run_.query_count(); ++query) {
      for (const int filter : run_.filters_of(query)) {
        const auto guards = run_.guards_of(filter);
        const auto features = run_.features_of(filter);
        if (filters_[filter].turn != kNone || (guards.empty() && features.empty())) continue;
        filters_[filter].turn = static_cast<int>(entangled_.size());
        entangled_.push_back(filter);
        for (const int guard : guards) filters_[guard].dependents.push_back(filter);
        for (const int feature : features) users_[feature].push_back(filter);
        featured_ += static_cast<int>(features.size());
      }
    }
  }

  void mark(int filter) {
    if (!std::exchange(filters_[filter].is_marked, true)) marked_.push(filters_[filter].turn);
  }
  void mark_all(std::span<const int> filters) {
    for (const int filter : filters) mark(filter);
  }

  void set(int filter, double pass, double cost) {
    filters_[filter].pass = pass;
    filters_[filter].cost = cost = std::clamp(cost, kLeastCost, kMostCost);
    const double decides = std::max(1 - pass, kLeastChance);
    yield_[filter] = run_.is_pending(filter) ? decides / cost : 0;
    safe_yield_[filter] = yield_[filter] * (1 - kUpset * std::min(pass, kMostUpsetting));
  }
  /// Returns whether that has set its yield.
  bool read(int filter) {
    seen_selectivity_[filter] = run_.selectivity(filter);
    seen_cost_[filter] = run_.own_cost(filter);
    if (filters_[filter].turn != kNone) return false;
    set(filter, seen_selectivity_[filter], seen_cost_[filter]);
    return true;
  }

  template <class Moved>
  void read_revised(Moved moved) {
    constexpr int kBlock = 64;
    version_ = run_.estimates_version();
    unread_ = 0;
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
        read(filter) ? moved(filter) : mark(filter);
        mark_all(filters_[filter].dependents);
      }
    }
  }

  /// An entangled filter, after its guards.
  void price(int filter) {
    double pass = 1;
    double cost = 0;
    int& depth = filters_[filter].depth = 0;
    for (const int guard : run_.guards_of(filter)) {
      if (!run_.is_pending(guard)) continue;
      cost += pass * filters_[guard].cost;
      pass *= filters_[guard].pass;
      depth = std::max(depth, filters_[guard].depth + 1);
    }
    if (depth > kDeepest) return set(filter, 1, kMostCost);
    set(filter, pass * run_.selectivity(filter),
        cost + pass * (run_.own_cost(filter) + feature_share(filter)));
  }

  /// A query that tests a feature twice is still decided only once.
  void weigh_demand() {
    unweighed_ = 0;
    for (int feature = 0; feature < run_.feature_count(); ++feature) {
      double& demand = demand_[feature] = 0;
      if (run_.feature_paid(feature)) continue;
      for (const int filter : users_[feature]) {
        if (!run_.is_pending(filter) || run_.open_queries(filter) == 0) continue;
        const double decides = std::max(1 - run_.selectivity(filter), kLeastChance);
        for (const int query : run_.queries_of(filter)) {
          if (!run_.is_open(query)) continue;
          Share& share = shares_[query];
          if (share.weighing != weighings_) share = {weighings_, 1};
          demand += share.undecided * decides;
          share.undecided *= 1 - decides;
        }
      }
      ++weighings_;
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
      if (demand_[feature] > 0)
        total += run_.feature_cost(feature) * use(filter) / demand_[feature];
    }
    return total;
  }

  const Run& run_;
  std::vector<Filter> filters_;
  std::vector<double> yield_;
  std::vector<double> safe_yield_;
  std::vector<double> seen_selectivity_;
  std::vector<double> seen_cost_;
  std::vector<int> entangled_;
  std::priority_queue<int, std::vector<int>, std::greater<>> marked_;  ///< turns to price again
  std::vector<std::vector<int>> users_;                                ///< of each feature
  std::vector<double> demand_;  ///< for each unpaid feature, the queries that it should decide
  std::vector<Share> shares_;
  std::uint64_t weighings_ = 1;
  int featured_ = 0;
  std::uint64_t version_ = 0;
  // Picks since the last look.
  int unread_ = 0;
  int unweighed_ = 0;
};

}  // namespace riffle::planner

// The planner for formulas. A filter's gain is the fall in its open queries' cost to go. Of its
// price, only the part that could be avoided counts, so what must be paid anyway comes first, and
// its outcomes are known when the real choices are made.
#pragma once

#include <cmath>
#include <common/tournament.hpp>
#include <riffle/run.hpp>

#include "cost_to_go.hpp"
#include "crowds.hpp"

namespace riffle::planner {

class FormulaPicker {
 public:
  explicit FormulaPicker(const Run& run)
      : run_(run),
        filters_(run.filter_count()),
        stakes_(run.query_count()),
        is_stale_(run.query_count()),
        users_(run.feature_count()),
        best_(run.filter_count()) {
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      for (const int feature : run.features_of(filter)) users_[feature].push_back(filter);
    }
  }

  void turn_to_another_item() { in_step_ = false; }

  void observe(const Evaluation& evaluation) {
    if (!in_step_) return;
    touch(evaluation.filter);
    best_.set(evaluation.filter, kNever);
    const double chance = filters_[evaluation.filter].outlook.chance;
    surprised_ |= !evaluation.observed() || (evaluation.passed() ? chance : 1 - chance) < kExpected;
    if (evaluation.cost == evaluation.own_cost) return;
    for (const int feature : run_.features_of(evaluation.filter)) {
      for (const int user : users_[feature]) read(user);
    }
  }

  int pick(const Crowds& crowds) {
    if (!std::exchange(in_step_, true)) {
      begin();
    } else if (version_ != run_.estimates_version() &&
               ++unread_picks_ * kScanned >= run_.filter_count()) {
      read_all();
    }
    if (std::exchange(surprised_, false) || !is_inevitable(best_.winner())) {
      for (const int query : stale_) weigh(query);
      stale_.clear();
      for (const int filter : moved_) rank(filter);
      moved_.clear();
    }
    int filter = best_.winner();
    // A filter of an open formula has its pending guards in that formula too.
    while (!run_.is_ready(filter))
      filter =
          *std::ranges::find_if(run_.guards_of(filter), [&](int g) { return run_.is_pending(g); });
    return crowds.redirect(filter, [&](int other) {
      return std::max(filters_[other].fall, 0.0) / filters_[other].outlook.cost;
    });
  }

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();
  /// Filters whose estimates are looked at for each pick, on average.
  static constexpr int kScanned = 64;
  /// Few of a feature's tests are needed for one item, so its price falls slowly with their number.
  static constexpr double kSharing = 0.3;
  static constexpr double kExpected = 0.8;
  static constexpr double kLeastChance = 1e-4;
  static constexpr double kLeastPrice = 1e-12;

  struct Filter {
    CostToGo::Outlook outlook{};
    double fall = 0;
    double log_avoidable = 0;
    int leaves = 0;  ///< in the query that is being weighed
    bool has_moved = false;
  };
  /// What one leaf adds to its filter's sums.
  struct Stake {
    int filter;
    double fall;
    double log_avoidable;
  };

  /// Outcomes that were expected leave it so, which spares weighing its queries after each.
  bool is_inevitable(int filter) const {
    return run_.is_ready(filter) && filters_[filter].log_avoidable < std::log(1 - kExpected);
  }

  void begin() {
    surprised_ = true;
    std::ranges::fill(filters_, Filter{});
    best_ = common::Tournament(run_.filter_count());
    for (std::vector<Stake>& stakes : stakes_) stakes.clear();
    read_all();
  }

  void read_all() {
    version_ = run_.estimates_version();
    unread_picks_ = 0;
    for (int filter = 0; filter < run_.filter_count(); ++filter) read(filter);
  }

  void read(int filter) {
    if (!run_.is_pending(filter)) return;
    double price = run_.own_cost(filter);
    for (const int feature : run_.features_of(filter)) {
      if (run_.feature_paid(feature)) continue;
      price += run_.feature_cost(feature) / std::pow(users_[feature].size(), kSharing);
    }
    const CostToGo::Outlook now{
        std::clamp(price, kLeastPrice, 1e24),
        std::clamp(run_.selectivity(filter), kLeastChance, 1 - kLeastChance)};
    const CostToGo::Outlook before = std::exchange(filters_[filter].outlook, now);
    if (before.cost != now.cost || before.chance != now.chance) touch(filter);
  }

  void touch(int filter) {
    for (const int query : run_.queries_of(filter)) {
      if (std::exchange(is_stale_[query], 1) == 0) stale_.push_back(query);
    }
  }

  void weigh(int query) {
    is_stale_[query] = 0;
    std::vector<Stake>& stakes = stakes_[query];
    for (const Stake& stake : stakes) add(stake, -1);
    stakes.clear();
    if (!run_.is_open(query)) return;
    const std::span<const Term> terms = run_.remainder(query);
    // A filter that stands in several places is paid only once.
    for (const Term& term : terms) {
      if (is_leaf(term)) filters_[term.filter].leaves = 0;
    }
    for (const Term& term : terms) {
      if (is_leaf(term)) ++filters_[term.filter].leaves;
    }
    cost_to_go_.assign(terms, [&](int index) {
      const Filter& filter = filters_[index];
      return CostToGo::Outlook{filter.outlook.cost / filter.leaves, filter.outlook.chance};
    });
    for (int at = 0; at < std::ssize(terms); ++at) {
      if (!is_leaf(terms[at])) continue;
      const auto [fall, pivotal] = cost_to_go_.of_leaf(at);
      stakes.push_back({terms[at].filter, fall, std::log(std::max(1 - pivotal, kLeastChance))});
      add(stakes.back(), 1);
    }
  }

  void add(const Stake& stake, double sign) {
    Filter& filter = filters_[stake.filter];
    filter.fall += sign * stake.fall;
    filter.log_avoidable += sign * stake.log_avoidable;
    if (!std::exchange(filter.has_moved, true)) moved_.push_back(stake.filter);
  }

  void rank(int index) {
    Filter& filter = filters_[index];
    filter.has_moved = false;
    if (!run_.is_pending(index) || run_.open_queries(index) == 0) return best_.set(index, kNever);
    const double avoidable = std::max(std::exp(filter.log_avoidable), 1e-6);
    double price = filter.outlook.cost;
    for (const int guard : run_.guards_of(index))
      price += run_.is_pending(guard) ? filters_[guard].outlook.cost : 0;
    best_.set(index, (1 - filter.fall / price - 1e-4) / avoidable);
  }

  const Run& run_;
  std::vector<Filter> filters_;
  std::vector<std::vector<Stake>> stakes_;  ///< of each query
  std::vector<int> stale_;                  ///< queries to weigh again
  std::vector<std::uint8_t> is_stale_;
  std::vector<int> moved_;               ///< filters to rank again
  std::vector<std::vector<int>> users_;  ///< of each feature
  common::Tournament best_;
  CostToGo cost_to_go_;
  std::uint64_t version_ = 0;
  int unread_picks_ = 0;
  bool surprised_ = false;
  bool in_step_ = false;
};

}  // namespace riffle::planner

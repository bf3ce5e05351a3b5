// What a filter costs one query, given the other queries that would pay for it anyway.
#pragma once

#include <algorithm>
#include <riffle/run.hpp>
#include <span>
#include <vector>

#include "outlook.hpp"

namespace riffle::learned {

class SharedPrices {
 public:
  /// For a new item: full prices, and no stakes.
  void reset(const Run& run) {
    full_.resize(run.filter_count());
    own_.resize(run.filter_count());
    for (int filter = 0; filter < run.filter_count(); ++filter) full_[filter] = run.cost(filter);
    demand_.assign(run.filter_count() + run.feature_count(), 0);
    mine_.assign(demand_.size(), 0);
    stakes_.resize(run.query_count());
  }
  std::span<const double> full() const { return full_; }

  /// The query would pay this share of what it needs, as `alone` has that.
  void stake(const Run& run, int query, const Outlook& alone, double share) {
    std::vector<Stake>& stakes = stakes_[query];
    stakes.clear();
    const auto raise = [&](int good, double amount) {
      if (mine_[good] == 0 && amount > 0) stakes.push_back({good, 0});
      mine_[good] = std::max(mine_[good], amount);
    };
    const std::span<const Term> terms = run.terms_of(query);
    for (int at = 0; at < std::ssize(terms); ++at) {
      if (!is_leaf(terms[at])) continue;
      raise(terms[at].filter, share * alone.reach(at));
      for (const int feature : run.features_of(terms[at].filter))
        raise(run.filter_count() + feature, share * alone.reach(at));
    }
    for (Stake& each : stakes) {
      each.amount = std::exchange(mine_[each.good], 0);
      demand_[each.good] += each.amount;
    }
  }

  /// Once every open query has its stakes. By filter, and valid for this query's filters.
  std::span<const double> left_to(const Run& run, int query) {
    for (const Stake& each : stakes_[query]) mine_[each.good] = each.amount;
    const auto left = [&](int good) {
      return std::max(1 - demand_[good] + mine_[good], kLeastShare);
    };
    for (const int filter : run.filters_of(query)) {
      own_[filter] = run.own_cost(filter) * left(filter);
      for (const int feature : run.features_of(filter))
        own_[filter] += run.feature_cost(feature) * left(run.filter_count() + feature);
    }
    for (const Stake& each : stakes_[query]) mine_[each.good] = 0;
    return own_;
  }

 private:
  static constexpr double kLeastShare = 0.1;  ///< the others may yet lose their tosses

  struct Stake {
    int good;  ///< the filters, then the features
    double amount;
  };

  std::vector<double> full_;
  std::vector<double> own_;
  std::vector<double> demand_;  ///< by good
  std::vector<double> mine_;    ///< by good, and all 0 between calls
  std::vector<std::vector<Stake>> stakes_;
};

}  // namespace riffle::learned

// Bounds on the cost of meeting a Need. Each purchase's cost is split among its places in the tree,
// which makes the cheapest choice a simple sum, and a lower bound. Subgradient steps then shift the
// shares towards the places that were chosen. Each choice is also a plan, and so an upper bound.
#pragma once

#include <cmath>
#include <limits>
#include <map>

#include "riffle/detail/proof_needs.hpp"

namespace riffle::proof {

struct Plan {
  double cost = std::numeric_limits<double>::infinity();
  std::vector<int> purchases{};
};

/// Whether it is less by more than the rounding of a sum.
inline bool is_cheaper(double cost, double than) { return cost < than * (1 - 1e-9); }

class Bound {
 public:
  Bound(const Need& need, std::span<const double> costs) {
    std::map<int, std::vector<int>> places;
    flatten(need, kNone, places);
    for (auto& [index, own] : places) {
      for (const int place : own) price_[place] = costs[index] / static_cast<double>(own.size());
      purchases_.push_back({index, costs[index], std::move(own)});
    }
    std::ranges::stable_sort(purchases_, std::greater(), &Purchase::cost);
    tighten();
  }

  double floor() const { return floor_; }
  const Plan& plan() const { return plan_; }
  /// The purchase on which its places disagreed most.
  int contested() const { return std::ranges::max(purchases_, {}, &Purchase::contest).index; }

 private:
  static constexpr int kSteps = 60;

  struct Purchase {
    int index;
    double cost;
    std::vector<int> places;
    double chosen_share = 0;
    double contest = 0;
  };

  void flatten(const Need& need, int parent, std::map<int, std::vector<int>>& places) {
    const auto at = static_cast<int>(terms_.size());
    terms_.push_back({need.purchase, need.count, static_cast<int>(need.parts.size()), 0});
    parent_.push_back(parent);
    price_.push_back(0);
    if (need.purchase != kNone) places[need.purchase].push_back(at);
    for (const Need& part : need.parts) flatten(part, at, places);
    terms_[at].size = static_cast<int>(terms_.size()) - at;
  }

  void tighten() {
    // Where all costs are multiples of the least, so is every plan's.
    const double unit = purchases_.back().cost;
    const bool whole = unit > 0 && std::ranges::all_of(purchases_, [&](const Purchase& each) {
                         return std::fmod(each.cost, unit) == 0;
                       });
    double pace = 1.5;
    for (int step = 0; step < kSteps; ++step, pace *= 0.95) {
      const double least = choose();
      floor_ = std::max(floor_, whole ? std::ceil(least / unit - 1e-6) * unit : least);
      keep_if_cheaper();
      if (!is_cheaper(floor_, plan_.cost)) return;
      shift_shares(pace * (plan_.cost - least));
    }
  }

  /// The cheapest choice at the present shares.
  double choose() {
    chosen_.assign(terms_.size(), 1);
    for (int at = static_cast<int>(terms_.size()) - 1; at >= 0; --at) {
      if (is_leaf(terms_[at])) continue;
      parts_.clear();
      for (const int part : Parts(terms_, at)) parts_.emplace_back(price_[part], part);
      std::ranges::nth_element(parts_, parts_.begin() + terms_[at].need);
      price_[at] = 0;
      for (int i = 0; i < terms_[at].need; ++i) price_[at] += parts_[i].first;
      for (int i = terms_[at].need; i < terms_[at].parts; ++i) chosen_[parts_[i].second] = 0;
    }
    for (std::size_t at = 1; at < terms_.size(); ++at) chosen_[at] &= chosen_[parent_[at]];
    for (Purchase& each : purchases_) {
      double chosen = 0;
      for (const int place : each.places) chosen += chosen_[place];
      each.chosen_share = chosen / static_cast<double>(each.places.size());
      each.contest += each.cost * each.chosen_share * (1 - each.chosen_share);
    }
    return price_[0];
  }

  /// Buys what was chosen anywhere, and gives back what can be spared, the dearest first.
  void keep_if_cheaper() {
    met_parts_.assign(terms_.size(), 0);
    for (const Purchase& each : purchases_) {
      if (each.chosen_share > 0) buy(each, 1);
    }
    Plan plan{0};
    for (const Purchase& each : purchases_) {
      if (each.chosen_share == 0) continue;
      buy(each, -1);
      if (met_parts_[0] >= terms_[0].need) continue;
      buy(each, 1);
      plan.cost += each.cost;
      plan.purchases.push_back(each.index);
    }
    if (plan.cost < plan_.cost) plan_ = std::move(plan);
  }

  void buy(const Purchase& purchase, int sign) {
    for (const int place : purchase.places) {
      for (int at = parent_[place]; at != kNone; at = parent_[at]) {
        met_parts_[at] += sign;
        if (met_parts_[at] != terms_[at].need - (sign < 0 ? 1 : 0)) break;
      }
    }
  }

  void shift_shares(double gain) {
    double norm = 1e-9;
    for (const Purchase& each : purchases_)
      norm += static_cast<double>(each.places.size()) * each.chosen_share * (1 - each.chosen_share);
    for (const Purchase& each : purchases_) {
      double total = 0;
      for (const int place : each.places) {
        const double moved = price_[place] + gain / norm * (chosen_[place] - each.chosen_share);
        total += price_[place] = std::max(moved, 0.0);
      }
      for (const int place : each.places) price_[place] *= total > 0 ? each.cost / total : 0;
    }
  }

  std::vector<Term> terms_;
  std::vector<int> parent_;
  std::vector<double> price_;  ///< a leaf's share; a group's cheapest choice
  std::vector<std::uint8_t> chosen_;
  std::vector<int> met_parts_;
  std::vector<std::pair<double, int>> parts_;
  std::vector<Purchase> purchases_;
  double floor_ = 0;
  Plan plan_;
};

}  // namespace riffle::proof

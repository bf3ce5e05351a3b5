// The cheapest purchases that meet a Need, by branch and bound. At each node it buys what is
// forced, and solves the pieces that share no purchase apart.
#pragma once

#include <numeric>

#include "riffle/detail/proof_bound.hpp"

namespace riffle::proof {

class Search {
 public:
  /// The problem is NP-hard, so it branches at most `nodes` times.
  Search(Need need, std::span<const double> costs, std::int64_t nodes)
      : costs_(costs), nodes_left_(nodes) {
    best_ = solve(std::move(need), Plan().cost);
  }

  const Plan& best() const { return best_; }
  bool is_exact() const { return nodes_left_ >= 0; }
  /// No plan costs less.
  double floor() const { return is_exact() ? best_.cost : first_floor_; }

 private:
  static std::span<Need> demands_of(Need& need) {
    return need.needs_all() ? std::span(need.parts) : std::span(&need, 1);
  }

  /// With these purchases, which ascend, replaced by `value`.
  static Need given(const Need& need, std::span<const int> purchases, const Need& value) {
    if (need.purchase != kNone)
      return std::ranges::binary_search(purchases, need.purchase) ? value : need;
    std::vector<Need> parts;
    for (const Need& part : need.parts) parts.push_back(given(part, purchases, value));
    return at_least(need.count, std::move(parts));
  }

  Plan buy_forced(Need& need) const {
    Plan plan{0};
    for (Need& demand : demands_of(need)) {
      if (demand.purchase != kNone) plan.purchases.push_back(demand.purchase);
    }
    std::ranges::sort(plan.purchases);
    plan.purchases.erase(std::ranges::unique(plan.purchases).begin(), plan.purchases.end());
    for (const int purchase : plan.purchases) plan.cost += costs_[purchase];
    if (plan.purchases.empty()) return plan;
    need = given(need, plan.purchases, Need());
    add(plan, buy_forced(need));
    return plan;
  }

  static void add(Plan& plan, const Plan& more) {
    plan.cost += more.cost;
    plan.purchases.insert(plan.purchases.end(), more.purchases.begin(), more.purchases.end());
  }

  static std::vector<Need> split(Need need) {
    const std::span<Need> demands = demands_of(need);
    std::vector<int> leader(demands.size());
    std::iota(leader.begin(), leader.end(), 0);
    const auto find = [&](int demand) {
      while (leader[demand] != demand) demand = leader[demand] = leader[leader[demand]];
      return demand;
    };
    std::map<int, int> first_user;
    const auto join = [&](const auto& self, const Need& part, int demand) -> void {
      if (part.purchase != kNone)
        leader[find(demand)] = find(first_user.try_emplace(part.purchase, demand).first->second);
      for (const Need& each : part.parts) self(self, each, demand);
    };
    for (int demand = 0; demand < std::ssize(demands); ++demand)
      join(join, demands[demand], demand);
    std::vector<std::vector<Need>> groups(demands.size());
    for (int demand = 0; demand < std::ssize(demands); ++demand)
      groups[find(demand)].push_back(std::move(demands[demand]));
    std::vector<Need> pieces;
    for (std::vector<Need>& group : groups) {
      if (!group.empty()) pieces.push_back(all_of(std::move(group)));
    }
    return pieces;
  }

  /// An infinite plan if it finds none below the limit.
  Plan solve(Need need, double limit) {
    if (need.is_impossible()) return {};
    Plan plan = buy_forced(need);
    const std::vector<Need> pieces = split(std::move(need));
    std::vector<Bound> bounds;
    double floor = plan.cost;
    for (const Need& piece : pieces) floor += bounds.emplace_back(piece, costs_).floor();
    if (std::isinf(limit)) first_floor_ = floor;
    for (std::size_t i = 0; i < pieces.size() && is_cheaper(floor, limit); ++i) {
      floor -= bounds[i].floor();
      const Plan best = branch(pieces[i], bounds[i], limit - floor);
      floor += best.cost;
      add(plan, best);
    }
    return is_cheaper(floor, limit) ? plan : Plan();
  }

  Plan branch(const Need& piece, const Bound& bound, double limit) {
    Plan best = bound.plan();
    if (!is_cheaper(bound.floor(), best.cost) || --nodes_left_ < 0) return best;
    const int contested = bound.contested();
    for (const bool buys : {true, false}) {
      Plan plan = buys ? Plan{costs_[contested], {contested}} : Plan{0};
      add(plan, solve(given(piece, {&contested, 1}, buys ? Need() : Need::impossible()),
                      std::min(limit, best.cost) - plan.cost));
      if (plan.cost < best.cost) best = std::move(plan);
      if (!is_cheaper(bound.floor(), best.cost)) break;
    }
    return best;
  }

  std::span<const double> costs_;
  std::int64_t nodes_left_;
  double first_floor_ = 0;
  Plan best_;
};

}  // namespace riffle::proof

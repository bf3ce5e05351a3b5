// What a formula is expected to cost in its best depth-first order, with its filters taken as
// independent, and how much less once one outcome is known. A changed part may stay where it is, or
// move to the front or the back, so each leaf's effect takes one step for each group above it.
#pragma once

#include <algorithm>
#include <cmath>
#include <ranges>
#include <riffle/formula.hpp>
#include <span>
#include <vector>

namespace riffle::planner {

class CostToGo {
 public:
  struct Outlook {
    double cost;
    double chance;  ///< that it holds
  };
  struct Effect {
    double fall;     ///< in the expected cost
    double pivotal;  ///< the chance that no other leaves can decide the formula
  };

  /// `outlook_of(filter)` gives its price and its chance of true.
  template <class OutlookOf>
  void assign(std::span<const Term> terms, OutlookOf outlook_of) {
    terms_ = terms;
    places_.resize(terms.size());
    for (int at = static_cast<int>(terms.size()) - 1; at >= 0; --at) {
      Outlook& own = places_[at].own;
      own = is_leaf(terms[at]) ? outlook_of(terms[at].filter) : arrange(at);
      if (is_leaf(terms[at]) && terms[at].need == 0) own.chance = 1 - own.chance;
    }
  }

  Effect of_leaf(int leaf) const {
    Outlook holds{0, 1};
    Outlook fails{0, 0};
    for (int at = leaf; at != 0; at = places_[at].group) {
      holds = group_with(places_[at], holds);
      fails = group_with(places_[at], fails);
    }
    const double chance = places_[leaf].own.chance;
    return {places_[0].own.cost - chance * holds.cost - (1 - chance) * fails.cost,
            holds.chance - fails.chance};
  }

 private:
  /// Above this, the parts of an at-least are not tried one by one: that takes their square.
  static constexpr int kMostTriedApart = 16;
  static constexpr int kMostStates = 256;

  /// A term, and its group as seen from it.
  struct Place {
    Outlook own;
    int group;
    double reach;  ///< the chance that the order comes to it
    double slope;  ///< of the group's cost in its chance
    Outlook if_holds;
    Outlook if_fails;
  };

  Outlook group_with(const Place& place, Outlook part) const {
    const Outlook &holds = place.if_holds, &fails = place.if_fails;
    const double stays = places_[place.group].own.cost +
                         place.reach * (part.cost - place.own.cost) +
                         place.slope * (part.chance - place.own.chance);
    double cost = std::min(stays, part.cost + fails.cost + part.chance * (holds.cost - fails.cost));
    const Term& group = terms_[place.group];
    if (group.need == 1 || group.need == group.parts)
      cost = std::min(cost, holds.cost + fails.cost + (holds.chance - fails.chance) * part.cost);
    return {cost, fails.chance + part.chance * (holds.chance - fails.chance)};
  }

  Outlook arrange(int group) {
    const Term& term = terms_[group];
    double expected = 0;
    order_.clear();
    for (const int part : Parts(terms_, group)) {
      places_[part].group = group;
      expected += places_[part].own.chance;
      order_.emplace_back(0, part);
    }
    const bool seeks_true =
        term.need == 1 || (term.need < term.parts && expected >= term.need - 0.5);
    for (auto& [rank, part] : order_) {
      const Outlook& own = places_[part].own;
      rank = own.cost / std::max(seeks_true ? own.chance : 1 - own.chance, 1e-12);
    }
    std::ranges::sort(order_);
    return term.need == 1 || term.need == term.parts ? chain(seeks_true) : count(term.need);
  }

  /// An `or` stops at its first true part, and an `and` at its first false one.
  Outlook chain(bool is_or) {
    const auto goes_on = [&](const Place& place) {
      return is_or ? 1 - place.own.chance : place.own.chance;
    };
    const auto holding = [&](double all_go_on) { return is_or ? 1 - all_go_on : all_go_on; };
    double reach = 1;
    double cost = 0;
    for (const auto& [rank, part] : order_) {
      Place& place = places_[part];
      place.reach = reach;
      place.slope = cost;  // of the parts before it, until the second pass
      cost += reach * place.own.cost;
      reach *= goes_on(place);
    }
    Outlook after{0, 1};
    for (const auto& [rank, part] : std::views::reverse(order_)) {
      Place& place = places_[part];
      const Outlook others{place.slope + place.reach * after.cost,
                           holding(place.reach * after.chance)};
      place.if_holds = is_or ? Outlook{0, 1} : others;
      place.if_fails = is_or ? others : Outlook{0, 0};
      place.slope = (is_or ? -1 : 1) * place.reach * after.cost;
      after = {place.own.cost + goes_on(place) * after.cost, goes_on(place) * after.chance};
    }
    return {cost, holding(reach)};
  }

  Outlook count(int need) {
    const bool is_huge = need * (std::ssize(order_) - need) > kMostStates;
    const Outlook whole = is_huge ? count_by_means(need) : count_without(kNone, need);
    for (const auto& [rank, part] : order_) {
      Place& place = places_[part];
      if (std::ssize(order_) <= kMostTriedApart) {
        place.if_holds = count_without(part, need - 1);
        place.if_fails = count_without(part, need);
      } else {
        place.if_holds = place.if_fails = {whole.cost - place.reach * place.own.cost, whole.chance};
      }
      place.slope = place.if_holds.cost - place.if_fails.cost;
    }
    return whole;
  }

  /// So many parts stay near their expected count.
  Outlook count_by_means(int need) {
    const auto spare = static_cast<double>(std::ssize(order_) - need);
    double holding = 0;
    double failing = 0;
    double cost = 0;
    for (const auto& [rank, part] : order_) {
      Place& place = places_[part];
      place.reach = holding < need && failing <= spare ? 1 : 0;
      cost += place.reach * place.own.cost;
      holding += place.own.chance;
      failing += 1 - place.own.chance;
    }
    const double spread = std::sqrt(2 * holding * failing / (holding + failing));
    return {cost, std::erfc((need - 0.5 - holding) / std::max(spread, 1e-9)) / 2};
  }

  /// Takes the parts in order until `need` hold or too many fail. With none left out, it notes each
  /// one's reach.
  Outlook count_without(int left_out, int need) {
    int left = static_cast<int>(order_.size()) - (left_out != kNone ? 1 : 0);
    lacking_.assign(need + 1, 0);  // the chance that so many are still lacking
    lacking_[need] = 1;
    double cost = 0;
    int least = need;
    for (const auto& [rank, part] : order_) {
      if (part == left_out) continue;
      const Outlook& own = places_[part].own;
      double reach = 0;
      for (int lacks = std::max(least--, 1); lacks <= std::min(need, left); ++lacks) {
        reach += lacking_[lacks];
        lacking_[lacks - 1] += own.chance * lacking_[lacks];
        lacking_[lacks] *= 1 - own.chance;
      }
      --left;
      cost += reach * own.cost;
      if (left_out == kNone) places_[part].reach = reach;
    }
    return {cost, lacking_[0]};
  }

  std::span<const Term> terms_;
  std::vector<Place> places_;
  std::vector<std::pair<double, int>> order_;
  std::vector<double> lacking_;
};

}  // namespace riffle::planner

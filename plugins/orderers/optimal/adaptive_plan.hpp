// The least expected cost of deciding overlapping queries over independent filters, where each pick
// may depend on the outcomes so far. Dynamic programming, over the states that can be reached.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

#include "small_problem.hpp"

namespace riffle::optimal {

class AdaptivePlan {
 public:
  AdaptivePlan(const Run& run, SmallProblem problem, std::vector<double> selectivity)
      : problem_(std::move(problem)),
        selectivity_(std::move(selectivity)),
        partners_(problem_.size(), std::vector<Set>(problem_.all() + 1)),
        ternary_(problem_.all() + 1) {
    for (int query = 0; query < run.query_count(); ++query) {
      const Set filters = queries_.emplace_back(problem_.set_of(run.filters_of(query)));
      for (int member = 0; member < problem_.size(); ++member) {
        if (has(filters, member)) partners_[member][filters] = filters;
      }
    }
    std::uint32_t states = 1;
    for (int member = 0; member < problem_.size(); ++member, states *= 3) {
      fold_subsets(partners_[member], std::bit_or());
      ternary_[only(member)] = states;
      if (!problem_.members[member].features.empty()) featured_ |= only(member);
    }
    fold_subsets(ternary_, std::plus());
    values_.assign(states, kUnsolved);
  }

  int pick(const Run& run) {
    State now{0, problem_.where([&](int filter) { return run.is_pending(filter); })};
    for (int query = 0; query < run.query_count(); ++query) {
      if (run.is_open(query)) now.alive |= queries_[query];
    }
    return run.ready().least([&](int filter) {
      const auto found = std::ranges::find(problem_.members, filter, &SmallProblem::Member::filter);
      return cost_of_picking(static_cast<int>(found - problem_.members.begin()), now);
    });
  }

 private:
  static constexpr double kUnsolved = -1;

  struct State {
    Set alive;    ///< not false; a query is open if all its filters are alive and one is pending
    Set pending;  ///< not evaluated
  };

  double cost_of_picking(int member, State state) {
    const double s = selectivity_[member];
    const Set pending = state.pending & ~only(member);
    double total = problem_.cost(member, ~state.pending);
    if (s > 0) total += s * value({state.alive, pending});
    if (s < 1) total += (1 - s) * value({state.alive & ~only(member), pending});
    return total;
  }

  double value(State state) {
    Set needed = 0;
    for (int member = 0; member < problem_.size(); ++member) {
      if (has(state.pending, member)) needed |= partners_[member][state.alive];
    }
    if (needed == 0) return 0;
    // States that differ only in filters that no open query has are one state, unless it matters
    // whether such a filter has paid for a feature.
    const Set pending = state.pending & (needed | featured_);
    state = {needed | pending, pending};
    double& known = values_[ternary_[state.alive] + ternary_[state.pending]];
    if (known != kUnsolved) return known;

    double least = std::numeric_limits<double>::infinity();
    for (int member = 0; member < problem_.size(); ++member) {
      if (has(pending & needed, member) && (problem_.members[member].guards & pending) == 0) {
        least = std::min(least, cost_of_picking(member, state));
      }
    }
    return known = least;
  }

  SmallProblem problem_;
  std::vector<double> selectivity_;
  std::vector<Set> queries_;
  /// [member][alive]: the union of the member's queries that lie within `alive`.
  std::vector<std::vector<Set>> partners_;
  /// A set's bits read as ternary digits, so that two nested sets add up to an index.
  std::vector<std::uint32_t> ternary_;
  Set featured_ = 0;
  std::vector<double> values_;
};

}  // namespace riffle::optimal

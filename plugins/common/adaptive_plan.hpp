// The least expected cost of deciding overlapping queries over independent filters, where each pick
// may depend on the outcomes so far. Dynamic programming, over the states that can be reached.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "small_problem.hpp"

namespace riffle::common {

class AdaptivePlan {
 public:
  /// Starts afresh, for the members' part of those queries. It keeps its memory.
  void assign(const Run& run, const SmallProblem& problem, std::span<const int> queries) {
    problem_ = problem;
    queries_.clear();
    partners_.assign(static_cast<std::size_t>(problem_.size()) << problem_.size(), 0);
    ternary_.assign(problem_.all() + 1, 0);
    for (const int query : queries) {
      const Set filters = problem_.set_of(run.filters_of(query));
      queries_.push_back({query, filters});
      for (int member = 0; member < problem_.size(); ++member) {
        if (has(filters, member)) partners_of(member)[filters] = filters;
      }
    }
    std::uint32_t states = 1;
    for (int member = 0; member < problem_.size(); ++member, states *= 3) {
      fold_subsets(partners_of(member), std::bit_or());
      ternary_[only(member)] = states;
    }
    fold_subsets(std::span(ternary_), std::plus());
    values_.assign(states, kUnsolved);
    featured_ = 0;
    for (const SmallProblem::Feature& feature : problem_.features) featured_ |= feature.users;
  }

  /// Every ready filter must be a member.
  int pick(const Run& run) {
    State now{0, problem_.where([&](int filter) { return run.is_pending(filter); })};
    for (const Query& query : queries_) {
      if (run.is_open(query.index)) now.alive |= query.filters;
    }
    return run.ready().least([&](int filter) {
      const auto found = std::ranges::find(problem_.members, filter, &SmallProblem::Member::filter);
      return cost_of_picking(static_cast<int>(found - problem_.members.begin()), now);
    });
  }

 private:
  static constexpr double kUnsolved = -1;

  struct Query {
    int index;
    Set filters;
  };
  struct State {
    Set alive;    ///< not false; a query is open if all its filters are alive and one is pending
    Set pending;  ///< not evaluated
  };

  /// For each set that is alive, the union of the member's queries that lie within it.
  std::span<Set> partners_of(int member) {
    const std::size_t sets = problem_.all() + 1;
    return std::span(partners_).subspan(member * sets, sets);
  }

  double cost_of_picking(int member, State state) {
    const double s = problem_.members[member].selectivity;
    const Set pending = state.pending & ~only(member);
    double total = problem_.cost(member, ~state.pending);
    if (s > 0) total += s * value({state.alive, pending});
    if (s < 1) total += (1 - s) * value({state.alive & ~only(member), pending});
    return total;
  }

  double value(State state) {
    Set needed = 0;
    for (int member = 0; member < problem_.size(); ++member) {
      if (has(state.pending, member)) needed |= partners_of(member)[state.alive];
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
  std::vector<Query> queries_;
  std::vector<Set> partners_;
  /// A set's bits read as ternary digits, so that two nested sets add up to an index.
  std::vector<std::uint32_t> ternary_;
  Set featured_ = 0;
  std::vector<double> values_;
};

}  // namespace riffle::common

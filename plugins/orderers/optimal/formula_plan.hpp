// The least expected cost of deciding formulas over a few independent filters: dynamic programming
// over the outcomes so far.
#pragma once

#include <bit>
#include <common/small_problem.hpp>
#include <limits>
#include <unordered_map>

namespace riffle::optimal {

class FormulaPlan {
 public:
  void assign(const Run& run, const common::SmallProblem& problem) {
    problem_ = problem;
    member_of_.assign(run.filter_count(), kNone);
    for (int member = 0; member < problem.size(); ++member)
      member_of_[problem.members[member].filter] = member;
    for (auto& [key, solution] : solutions_) solution.cost = kUnsolved;
  }

  int pick(const Run& run) {
    std::vector<int> queries;
    for (int query = 0; query < run.query_count(); ++query) {
      if (run.answer(query) != Outcome::Blocked) queries.push_back(query);
    }
    if (queries != queries_ || solutions_.size() > kMostKept) solutions_.clear();
    queries_ = std::move(queries);
    State now;
    for (const Evaluation evaluation : run.evaluations()) {
      const Set member = common::only(member_of_[evaluation.filter]);
      now.not_false |= evaluation.outcome != Outcome::False ? member : 0;
      now.not_true |= evaluation.outcome != Outcome::True ? member : 0;
    }
    return run.ready().least(
        [&](int filter) { return cost_of_picking(run, member_of_[filter], now); });
  }

 private:
  using Set = common::Set;
  static constexpr double kUnsolved = -1;
  /// More than all the states without errors.
  static constexpr std::size_t kMostKept = 5'000'000;

  /// A member is in neither set while it is pending, and in both if it was an error.
  struct State {
    Set not_false = 0;
    Set not_true = 0;
  };
  struct Solution {
    Set ready = 0;
    double cost = kUnsolved;
  };

  double cost_of_picking(const Run& run, int member, State state) {
    const double s = problem_.members[member].selectivity;
    double total = problem_.cost(member, state.not_false | state.not_true);
    if (s > 0) total += s * value(run, {state.not_false | common::only(member), state.not_true});
    if (s < 1)
      total += (1 - s) * value(run, {state.not_false, state.not_true | common::only(member)});
    return total;
  }

  double value(const Run& run, State state) {
    const auto [entry, is_new] = solutions_.try_emplace(state.not_false << 16U | state.not_true);
    Solution& solution = entry->second;
    if (is_new) solution.ready = ready_in(run, state);
    if (solution.cost != kUnsolved) return solution.cost;
    double least = solution.ready != 0 ? std::numeric_limits<double>::infinity() : 0;
    for (int member = 0; member < problem_.size(); ++member) {
      if (common::has(solution.ready, member))
        least = std::min(least, cost_of_picking(run, member, state));
    }
    return solution.cost = least;
  }

  Set ready_in(const Run& run, State state) {
    const auto outcome_of = [&](int filter) { return outcome(member_of_[filter], state); };
    Set ready = 0;
    for (const int query : queries_) {
      const std::span<const Term> terms = run.terms_of(query);
      if (residue_.assign(terms, outcome_of) != Outcome::Pending) continue;
      for (int at = 0; at < std::ssize(terms); ++at) {
        if (!is_leaf(terms[at]) || !residue_.matters(at)) continue;
        const int member = member_of_[terms[at].filter];
        if ((problem_.members[member].guards & ~state.not_false) == 0)
          ready |= common::only(member);
      }
    }
    return ready;
  }

  Outcome outcome(int member, State state) const {
    const bool not_true = common::has(state.not_true, member);
    if (common::has(state.not_false, member)) return not_true ? Outcome::Error : Outcome::True;
    if (not_true) return Outcome::False;
    for (Set guards = problem_.members[member].guards; guards != 0; guards &= guards - 1) {
      const Outcome guard = outcome(std::countr_zero(guards), state);
      if (guard != Outcome::True && guard != Outcome::Pending) return Outcome::Blocked;
    }
    return Outcome::Pending;
  }

  common::SmallProblem problem_;
  std::vector<int> member_of_;
  std::vector<int> queries_;  ///< those that apply
  std::unordered_map<std::uint32_t, Solution> solutions_;
  Residue residue_;
};

}  // namespace riffle::optimal

// The joint outcomes of one query's filters on recent items, and the best fixed order for them.
#pragma once

#include <common/small_problem.hpp>
#include <deque>
#include <functional>
#include <limits>
#include <vector>

namespace riffle::optimal {

using common::has;
using common::only;
using common::Set;
using common::SmallProblem;

class JointProfile {
 public:
  std::int64_t size() const { return std::ssize(window_); }
  /// `dropping` is the set of filters that are false on the item.
  void add(Set dropping, std::int64_t capacity) {
    window_.push_back(dropping);
    if (size() > capacity) window_.pop_front();
  }

  /// Dynamic programming over sets: what reaches a filter depends on which filters come before it,
  /// and not on their order. Of equally good orders it keeps to `present`.
  std::vector<int> best_order(const SmallProblem& problem, const std::vector<int>& present) const {
    const Set all = problem.all();
    std::vector<double> dropped_only_by(all + 1);
    for (const Set dropping : window_) ++dropped_only_by[dropping];
    common::fold_subsets(std::span(dropped_only_by), std::plus());

    // Both are indexed by the set of filters still to run.
    std::vector<double> cost(all + 1, std::numeric_limits<double>::infinity());
    std::vector<int> next(all + 1);
    cost[0] = 0;
    for (Set left = 1; left <= all; ++left) {
      for (const int member : present) {
        if (!has(left, member) || (problem.members[member].guards & left) != 0) continue;
        const double total =
            dropped_only_by[left] * problem.cost(member, ~left) + cost[left ^ only(member)];
        if (total >= cost[left]) continue;
        cost[left] = total;
        next[left] = member;
      }
    }
    std::vector<int> order;
    for (Set left = all; left != 0; left ^= only(order.back())) order.push_back(next[left]);
    return order;
  }

 private:
  std::deque<Set> window_;
};

}  // namespace riffle::optimal

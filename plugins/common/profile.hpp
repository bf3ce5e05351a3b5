// A-Greedy's profile tuples, and its greedy invariant.
#pragma once

#include <common/pipeline.hpp>
#include <optional>
#include <vector>

namespace riffle::common {

/// For each member of a pipeline, whether it was seen to drop the item. One that was in error or
/// blocked did not.
using ProfileTuple = std::vector<bool>;

/// The position of the first filter that drops it, or the pipeline's size.
inline int dropped_at(const Pipeline& pipeline, const ProfileTuple& tuple) {
  int position = 0;
  while (position < pipeline.size() && !tuple[pipeline.member_at(position)]) ++position;
  return position;
}

struct Violation {
  int position = 0;
  double holder = 0;      ///< V[i, i] / a of the filter that stands there
  double challenger = 0;  ///< alpha V[i, j] / a of a later one, which is more
};

/// Tests V[i, i] / a_f(i) >= alpha V[i, j] / a_f(j), where rate(member, i) is V / a. A filter does
/// not compete for a position before one of its guards.
template <class Rate>
std::optional<Violation> violation(const Pipeline& pipeline, int i, int j, double alpha,
                                   Rate rate) {
  if (!pipeline.may_move(j, i)) return std::nullopt;
  const Violation found{i, rate(pipeline.member_at(i), i), alpha * rate(pipeline.member_at(j), i)};
  return found.holder < found.challenger ? std::optional(found) : std::nullopt;
}

/// The first violation by any filter, at `position` or later.
template <class Rate>
std::optional<Violation> first_violation(const Pipeline& pipeline, int position, double alpha,
                                         Rate rate) {
  for (; position < pipeline.size(); ++position) {
    const int best = pipeline.best_for(position, rate);
    if (const auto found = violation(pipeline, position, best, alpha, rate)) return found;
  }
  return std::nullopt;
}

}  // namespace riffle::common

// A few filters, numbered from 0, so that a set of them is a bit mask.
#pragma once

#include <algorithm>
#include <cstdint>
#include <riffle/run.hpp>
#include <span>
#include <vector>

namespace riffle::optimal {

/// The plan for independent filters has 3^14, or 4.8 million, states.
inline constexpr int kMaxFilters = 14;

using Set = std::uint32_t;
constexpr Set only(int member) { return Set{1} << member; }
constexpr bool has(Set set, int member) { return (set & only(member)) != 0; }
constexpr bool within(Set part, Set whole) { return (part & ~whole) == 0; }

struct SmallProblem {
  struct Feature {
    Set users;
    double cost;
  };
  struct Member {
    int filter;
    double own_cost;
    Set guards = 0;
    std::vector<Feature> features{};
  };

  /// With the host's present estimates of cost.
  SmallProblem(const Run& run, std::span<const int> filters) {
    for (const int filter : filters) members.push_back({filter, run.own_cost(filter)});
    for (Member& member : members) {
      member.guards = set_of(run.guards_of(member.filter));
      for (const int feature : run.features_of(member.filter)) {
        const Set users = where(
            [&](int filter) { return std::ranges::count(run.features_of(filter), feature) > 0; });
        member.features.push_back({users, run.feature_cost(feature)});
      }
    }
  }

  int size() const { return static_cast<int>(members.size()); }
  Set all() const { return only(size()) - 1; }

  template <class Test>
  Set where(Test test) const {
    Set set = 0;
    for (int member = 0; member < size(); ++member) {
      if (test(members[member].filter)) set |= only(member);
    }
    return set;
  }
  Set set_of(std::span<const int> filters) const {
    return where([&](int filter) { return std::ranges::count(filters, filter) > 0; });
  }

  double cost(int member, Set evaluated) const {
    double total = members[member].own_cost;
    for (const Feature& feature : members[member].features) {
      if ((feature.users & evaluated) == 0) total += feature.cost;
    }
    return total;
  }

  std::vector<Member> members;
};

/// Replaces each entry of a table indexed by sets with the fold of those of its subsets.
template <class T, class Fold>
void fold_subsets(std::vector<T>& table, Fold fold) {
  for (Set bit = 1; bit < table.size(); bit <<= 1) {
    for (Set set = 0; set < table.size(); ++set) {
      if ((set & bit) != 0) table[set] = fold(table[set], table[set ^ bit]);
    }
  }
}

}  // namespace riffle::optimal

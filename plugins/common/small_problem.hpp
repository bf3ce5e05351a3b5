// A few filters, numbered from 0, so that a set of them is a bit mask.
#pragma once

#include <algorithm>
#include <cstdint>
#include <riffle/run.hpp>
#include <span>
#include <vector>

namespace riffle::common {

using Set = std::uint32_t;
constexpr Set only(int member) { return Set{1} << member; }
constexpr bool has(Set set, int member) { return (set & only(member)) != 0; }

struct SmallProblem {
  struct Feature {
    int index;
    Set users;
    double cost;
  };
  struct Member {
    int filter;
    double own_cost;
    double selectivity;
    Set guards = 0;
  };

  /// With the host's present estimates. It keeps its memory.
  void assign(const Run& run, std::span<const int> filters) {
    members.clear();
    features.clear();
    for (const int filter : filters) {
      members.push_back({filter, run.own_cost(filter), run.selectivity(filter)});
    }
    for (int member = 0; member < size(); ++member) {
      members[member].guards = set_of(run.guards_of(filters[member]));
      for (const int index : run.features_of(filters[member])) {
        const auto known = std::ranges::find(features, index, &Feature::index);
        if (known != features.end()) {
          known->users |= only(member);
        } else {
          features.push_back({index, only(member), run.feature_cost(index)});
        }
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
  /// Those of the filters that are members.
  Set set_of(std::span<const int> filters) const {
    return where([&](int filter) { return std::ranges::count(filters, filter) > 0; });
  }

  double cost(int member, Set evaluated) const {
    double total = members[member].own_cost;
    for (const Feature& feature : features) {
      if (has(feature.users, member) && (feature.users & evaluated) == 0) total += feature.cost;
    }
    return total;
  }

  std::vector<Member> members;
  std::vector<Feature> features;
};

/// Replaces each entry of a table indexed by sets with the fold of those of its subsets.
template <class T, class Fold>
void fold_subsets(std::span<T> table, Fold fold) {
  for (Set bit = 1; bit < table.size(); bit <<= 1) {
    for (Set set = 0; set < table.size(); ++set) {
      if ((set & bit) != 0) table[set] = fold(table[set], table[set ^ bit]);
    }
  }
}

}  // namespace riffle::common

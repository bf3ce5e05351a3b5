// A-Greedy's matrix view, against counts from scratch and brute force.
#include <gmock/gmock.h>

#include <algorithm>
#include <common/matrix_view.hpp>
#include <numeric>
#include <riffle/random.hpp>

namespace riffle::testing {
namespace {

using common::Pipeline;
using common::ProfileTuple;
using Tuples = std::deque<ProfileTuple>;

int count_drops(const Tuples& window, const std::vector<int>& order, int row, int filter) {
  int drops = 0;
  for (const ProfileTuple& tuple : window) {
    bool counts = tuple[filter];
    for (int before = 0; before < row && counts; ++before) counts = !tuple[order[before]];
    drops += counts ? 1 : 0;
  }
  return drops;
}

double cost_on(const Tuples& window, const std::vector<int>& order,
               const std::vector<double>& costs) {
  double total = 0;
  for (const ProfileTuple& tuple : window) {
    for (const int filter : order) {
      total += costs[filter];
      if (tuple[filter]) break;
    }
  }
  return total;
}

/// Feeds a view with dropped items of a few kinds, which change with the costs every 40 items.
struct RandomProfile {
  RandomProfile(std::uint64_t seed, int most_filters, double guard_rate)
      : random(seed),
        size(random.between(2, most_filters)),
        capacity(random.between(1, 30)),
        alpha(seed % 3 == 0 ? 1 : random.uniform(0.5, 1)),
        pipeline(0, members(guard_rate)),
        view(size, capacity) {}

  std::vector<Pipeline::Member> members(double guard_rate) {
    std::vector<Pipeline::Member> made(size);
    for (int member = 0; member < size; ++member) {
      made[member].filter = member;
      for (int guard = 0; guard < member; ++guard) {
        if (random.chance(guard_rate)) made[member].guards.push_back(guard);
      }
    }
    return made;
  }

  void add() {
    if (items++ % 40 == 0) {
      costs.resize(size);
      for (double& cost : costs) cost = random.uniform(1, 10);
      kinds.assign(5, ProfileTuple(size));
      for (ProfileTuple& kind : kinds) {
        for (int filter = 0; filter < size; ++filter) kind[filter] = random.chance(0.3);
      }
    }
    ProfileTuple& tuple = window.emplace_back(kinds[random.below(5)]);
    tuple[random.below(size)] = true;
    view.add(pipeline, tuple);
    if (std::ssize(window) > capacity) window.pop_front();
  }

  bool correct() {
    return view.restore_invariant(pipeline, alpha, [&](int member, int) { return costs[member]; })
        .has_value();
  }

  Random random;
  int size;
  int capacity;
  double alpha;
  Pipeline pipeline;
  common::MatrixView view;
  Tuples window;
  std::vector<double> costs;
  std::vector<ProfileTuple> kinds;
  int items = 0;
};

bool view_is_right(const RandomProfile& profile) {
  for (int row = 0; row < profile.size; ++row) {
    for (int filter = 0; filter < profile.size; ++filter) {
      const int drops = count_drops(profile.window, profile.pipeline.order(), row, filter);
      if (profile.view.drops(row, filter) != drops) return false;
    }
  }
  return true;
}

bool invariant_holds(const RandomProfile& profile) {
  const std::vector<int>& order = profile.pipeline.order();
  const auto rate = [&](int i, int j) {
    return count_drops(profile.window, order, i, order[j]) / profile.costs[order[j]];
  };
  const auto guards_before = [&](int i, int j) {
    return std::ranges::all_of(profile.pipeline.guards_of(order[j]), [&](int guard) {
      return std::count(order.begin(), order.begin() + i, guard) == 1;
    });
  };
  for (int i = 0; i < profile.size; ++i) {
    if (!guards_before(i, i)) return false;
    for (int j = i + 1; j < profile.size; ++j) {
      if (guards_before(i, j) && rate(i, i) < profile.alpha * rate(i, j)) return false;
    }
  }
  return true;
}

TEST(MatrixView, EqualsARebuiltOneAndRestoresTheInvariant) {
  int corrections = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    RandomProfile profile(seed, 8, seed % 2 == 0 ? 0 : 0.15);
    while (profile.items < 120) {
      profile.add();
      SCOPED_TRACE("seed " + std::to_string(seed) + ", item " + std::to_string(profile.items));
      ASSERT_TRUE(view_is_right(profile));
      const bool violated = !invariant_holds(profile);
      ASSERT_EQ(profile.correct(), violated);
      ASSERT_TRUE(view_is_right(profile));
      ASSERT_TRUE(invariant_holds(profile));
      corrections += violated ? 1 : 0;
    }
  }
  EXPECT_GT(corrections, 500);
}

TEST(MatrixView, OrderCostsAtMostFourOverAlphaTimesTheBestOnItsWindow) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    RandomProfile profile(seed, 5, 0);
    while (profile.items < 60) {
      profile.add();
      profile.correct();
      const double cost = cost_on(profile.window, profile.pipeline.order(), profile.costs);
      std::vector<int> other(profile.size);
      std::iota(other.begin(), other.end(), 0);
      do {
        ASSERT_LE(cost, 4 / profile.alpha * cost_on(profile.window, other, profile.costs));
      } while (std::next_permutation(other.begin(), other.end()));
    }
  }
}

}  // namespace
}  // namespace riffle::testing

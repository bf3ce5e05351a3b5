// A-Greedy and its variants, against counts from scratch, brute force, and streams made by hand.
#include <gmock/gmock.h>

#include <common/matrix_view.hpp>
#include <numeric>

#include "greedy/scripts.hpp"
#include "support/random_problem.hpp"

namespace riffle::testing {
namespace {

using common::Pipeline;
using common::ProfileTuple;
using ::testing::ElementsAre;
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

/// Every dropped item is profiled, and no correction rests on less than a whole script.
std::string eager(const std::string& orderer) {
  return "orderer = { plugin = '" + orderer +
         "', probability = 1, window = 700, min_profiles = 100, start = 'written' }";
}

double settled_cost(const std::string& orderer, const std::vector<std::string>& scripts) {
  const Recording recording = run_scripts(eager(orderer), scripts, 2500);
  double evaluations = 0;
  for (int item = 2400; item < 2500; ++item) evaluations += recording.items[item].filters().size();
  return evaluations / 100;
}

TEST(Independent, IsFarWorseWhenTheBestFiltersAreCopies) {
  std::vector<std::string> scripts(7, dropping(0, 60));
  scripts.push_back(dropping(60, 100));
  EXPECT_DOUBLE_EQ(settled_cost("independent", scripts), 1 + 0.4 * 7);
  EXPECT_DOUBLE_EQ(settled_cost("a-greedy", scripts), 1.4);
  EXPECT_DOUBLE_EQ(settled_cost("sweep", scripts), 1.4);
}

TEST(LocalSwaps, GetsStuckWhenTheBestFilterLooksUselessFromBehind) {
  // The last filter drops all that the first six do, so behind them it drops nothing.
  const std::vector<std::string> scripts{dropping(0, 20),   dropping(20, 38), dropping(38, 54),
                                         dropping(54, 68),  dropping(68, 80), dropping(80, 91),
                                         dropping(91, 100), dropping(0, 91)};
  EXPECT_DOUBLE_EQ(settled_cost("local-swaps", scripts), 3.49);
  EXPECT_DOUBLE_EQ(settled_cost("a-greedy", scripts), 1.09);
  EXPECT_DOUBLE_EQ(settled_cost("sweep", scripts), 1.09);
}

TEST(Variants, AllTurnAroundAnOrderThatIsBackwards) {
  const std::vector<std::string> scripts{dropping(0, 5), dropping(5, 20), dropping(20, 50),
                                         dropping(50, 100)};
  for (const char* orderer : {"a-greedy", "sweep", "independent", "local-swaps"}) {
    EXPECT_DOUBLE_EQ(settled_cost(orderer, scripts), 1 + 0.5 + 0.2 + 0.05) << orderer;
  }
}

TEST(Variants, ProbeWhatTheirViewsNeedOfDroppedItemsOnly) {
  const auto probes = [](const std::string& orderer, int item) {
    return run_scripts(eager(orderer), {"FTT", "TFT", "TTT", "TTT"}, 3)
        .items[item]
        .filters(Purpose::Probe);
  };
  EXPECT_THAT(probes("a-greedy", 0), ElementsAre(1, 2, 3));
  EXPECT_THAT(probes("a-greedy", 2), ElementsAre());
  EXPECT_THAT(probes("independent", 1), ElementsAre(2, 3));
  EXPECT_THAT(probes("local-swaps", 0), ElementsAre(1));
  EXPECT_THAT(probes("local-swaps", 1), ElementsAre(2));
  EXPECT_THAT(probes("sweep", 0), ElementsAre(1));
  EXPECT_THAT(probes("sweep", 1), ElementsAre());
}

TEST(Sweep, RotatesOverThePositions) {
  const Recording recording = run_scripts(
      "orderer = { plugin = 'sweep', probability = 1, stage = 2 }", {"F", "T", "T", "T"}, 8);
  std::vector<int> probed;
  for (const RecordedItem& item : recording.items) {
    for (const int filter : item.filters(Purpose::Probe)) probed.push_back(filter);
  }
  EXPECT_THAT(probed, ElementsAre(1, 1, 2, 2, 3, 3, 1, 1));
}

TEST(AGreedy, LogsACorrectionOnlyBeyondAlpha) {
  const auto reorderings = [](int second_drops) {
    return run_scripts(eager("a-greedy"), {dropping(0, 47), dropping(47, 47 + second_drops)}, 102)
        .decisions_of("reorder");
  };
  EXPECT_TRUE(reorderings(52).empty());
  const std::vector<RecordedDecision> made = reorderings(53);
  ASSERT_FALSE(made.empty());
  EXPECT_EQ(made[0].item, 99);
  EXPECT_EQ(made[0].filter, 1);
  EXPECT_DOUBLE_EQ(made[0].evidence.statistic, 0.9 * 53);
  EXPECT_DOUBLE_EQ(made[0].evidence.threshold, 47);
}

TEST(Variants, FollowTheirLoggedOrdersOnOverlappingQueriesWithGuardsAndErrors) {
  for (const std::string orderer : {"a-greedy", "sweep", "independent", "local-swaps"}) {
    std::size_t reorderings = 0;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const RandomProblem problem(seed, 80);
      const Recording recording =
          run("strategy.orderer = { plugin = '" + orderer +
              "', probability = 0.5, window = 12, min_profiles = 3 }\n" + problem.toml);
      reorderings += recording.decisions_of("reorder").size();
      for (int item = 1; item < 80; ++item) {
        std::vector<int> expected;
        const auto ran = [&](int filter) { return std::ranges::count(expected, filter) > 0; };
        const auto dropped = [&](int filter) {
          return ran(filter) && problem.outcome(filter, item) == Outcome::False;
        };
        for (int query = 0; query < std::ssize(recording.queries); ++query) {
          for (const int filter : order_after(recording, orderer, item - 1, query)) {
            if (std::ranges::any_of(recording.queries[query], dropped)) break;
            if (ran(filter) || problem.outcome(filter, item) == Outcome::Blocked) continue;
            expected.push_back(filter);
          }
        }
        ASSERT_EQ(recording.items[item].filters(), expected) << orderer << ", seed " << seed;
      }
    }
    EXPECT_GT(reorderings, 20) << orderer;
  }
}

}  // namespace
}  // namespace riffle::testing

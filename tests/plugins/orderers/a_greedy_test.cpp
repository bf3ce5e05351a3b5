// A-Greedy and its variants, on streams made by hand.
#include <gmock/gmock.h>

#include <algorithm>

#include "support/random_problem.hpp"
#include "support/scripts.hpp"

namespace riffle::testing {
namespace {

using ::testing::ElementsAre;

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

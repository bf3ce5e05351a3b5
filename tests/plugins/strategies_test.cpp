// The strategies of plugins/strategies.toml, each as a whole.
#include <gmock/gmock.h>

#include "support/random_problem.hpp"
#include "support/scripts.hpp"

namespace riffle::testing {
namespace {

using ::testing::IsEmpty;

TEST(Riffle, AnswersRightlyWithGuardsErrorsAndFreeFilters) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const RandomProblem problem(seed, 300);
    const Recording recording = run("strategy = 'riffle'\n" + problem.toml);
    for (const RecordedItem& item : recording.items) {
      ASSERT_EQ(item.matches, problem.queries_that_are(Outcome::True, item.index)) << seed;
      ASSERT_EQ(item.errors, problem.queries_that_are(Outcome::Error, item.index)) << seed;
      ASSERT_THAT(item.filters(Purpose::Probe), IsEmpty());
    }
  }
}

TEST(Riffle, IsTheDefaultAndRepeatsItsDecisions) {
  const Recording named = run(synthetic_under("'riffle'", "items = 100"));
  const Recording unnamed = run("[workload]\nplugin = 'synthetic'\nitems = 100");
  for (const RecordedItem& item : named.items) {
    ASSERT_EQ(unnamed.items.at(item.index).filters(), item.filters());
  }
}

TEST(Riffle, CostsLessThanGtUnderDriftAndLessStillWithPlanning) {
  const auto cost = [](const std::string& strategy) {
    return run(synthetic_under(strategy, "items = 1500")).mean_cost();
  };
  const double unplanned =
      cost("{ orderer = { plugin = 'planner', budget = 0 }, updater = 'tracker' }");
  EXPECT_LT(unplanned, cost("'gt'"));
  EXPECT_LT(cost("'riffle'"), 0.98 * unplanned);
}

TEST(Strategies, ThatAdaptBeatNoAdaptionAfterALargeChange) {
  const auto cost_after = [](const std::string& name) {
    return run("strategy = '" + name +
               "'\n[workload]\nplugin = 'synthetic'\nitems = 3000\ntiming = 'synchronous'\n"
               "selectivity = [0.7, 1.0]")
        .mean_cost(2400);
  };
  const double unadapted = cost_after("na");
  for (const std::string name : {"gt", "periodic", "a-filada"}) {
    EXPECT_LT(cost_after(name), 0.95 * unadapted) << name;
  }
}

}  // namespace
}  // namespace riffle::testing

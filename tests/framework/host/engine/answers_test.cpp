// No strategy can change an answer, and edge-greedy is equation 1.
#include <gmock/gmock.h>

#include <set>

#include "support/harness.hpp"
#include "support/random_problem.hpp"
#include "support/reference_edge_greedy.hpp"

namespace riffle::testing {
namespace {

using ::testing::ElementsAre;

void expect_sound(const RandomProblem& problem, const std::string& head) {
  const Recording recording = run(head + problem.toml);
  ASSERT_EQ(recording.items.size(), problem.scripts[0].size());
  for (const RecordedItem& item : recording.items) {
    ASSERT_EQ(item.matches, problem.queries_that_are(Outcome::True, item.index));
    ASSERT_EQ(item.errors, problem.queries_that_are(Outcome::Error, item.index));
    double cost = 0;
    std::set<int> done;
    for (const Evaluation& evaluation : item.evaluations) {
      ASSERT_EQ(evaluation.outcome, problem.outcome(evaluation.filter, item.index));
      for (const int guard : problem.guards[evaluation.filter]) ASSERT_TRUE(done.contains(guard));
      ASSERT_TRUE(done.insert(evaluation.filter).second);
      cost += evaluation.cost;
    }
    ASSERT_EQ(item.cost, cost);
  }
}

std::string settings(std::uint64_t seed, const std::string& strategy) {
  return "window = 60\nseed = " + std::to_string(seed) +
         "\ncalibrate = " + std::to_string(seed % 3 * 10) + "\nstrategy = { " + strategy + " }\n";
}

TEST(Answers, EqualThoseOfEveryFilterUnderEveryMonitorAndUpdater) {
  const std::vector<std::string> updaters = shipped(RIFFLE_UPDATER);
  std::uint64_t seed = 0;
  for (const std::string& monitor : shipped(RIFFLE_MONITOR)) {
    for (const std::string& updater : updaters) {
      std::string strategy = "monitors = ['" + monitor;
      strategy += "'], updater = '" + updater + "'";
      for (int repeat = 0; repeat < 4; ++repeat, ++seed) {
        SCOPED_TRACE(settings(seed, strategy));
        expect_sound(RandomProblem(seed, 600), settings(seed, strategy));
      }
    }
  }
  EXPECT_GT(seed, 0);
}

TEST(Answers, EqualThoseOfEveryFilterUnderEveryOrderer) {
  std::uint64_t seed = 1000;
  for (const std::string& orderer : shipped(RIFFLE_ORDERER)) {
    for (int repeat = 0; repeat < 20; ++repeat, ++seed) {
      const std::string head = settings(seed, "orderer = '" + orderer + "'");
      SCOPED_TRACE(head);
      expect_sound(RandomProblem(seed, 200), head);
    }
  }
  EXPECT_GT(seed, 1000);
}

void expect_same_picks(const std::string& experiment, const std::string& updater) {
  const auto under = [&](const std::string& orderer) {
    return run(
        "strategy = { orderer = '" + orderer + "', updater = '" + updater + "' }\n" + experiment,
        {describe<ReferenceEdgeGreedy>("reference")});
  };
  const Recording fast = under("edge-greedy");
  const Recording slow = under("reference");
  ASSERT_FALSE(slow.items.empty());
  for (const RecordedItem& item : slow.items) {
    ASSERT_EQ(fast.items.at(item.index).filters(), item.filters()) << "item " << item.index;
  }
}

TEST(EdgeGreedy, MatchesTheRecomputingVersionWithGuardsErrorsAndTies) {
  for (std::uint64_t seed = 0; seed < 100; ++seed)
    expect_same_picks(RandomProblem(seed, 50).toml, "frozen");
}

TEST(EdgeGreedy, MatchesTheRecomputingVersionUnderDrift) {
  const std::string synthetic = "[workload]\nplugin = 'synthetic'\n";
  expect_same_picks(synthetic + "items = 60", "oracle");
  expect_same_picks(synthetic + "items = 5\nfilters = 301\ncost = 1\nselectivity = 0.5", "frozen");
  expect_same_picks(synthetic + "items = 10\nselectivity = [0.7, 1]", "oracle");
  expect_same_picks(synthetic + "items = 3\nfilters = 700\nqueries = 900\npopularity = [2, 9]",
                    "oracle");
}

// The paper's figure 1: F1 (a) is in Q1 and Q3, F2 (b) in all three queries, and all are false.
std::string figure_one(const std::string& filters) {
  return "strategy = 'na'\n[workload]\nplugin = 'scripted'\noutcomes = ['F', 'F', 'F']\n"
         "[queries]\nq1 = ['a', 'b']\nq2 = ['b', 'c']\nq3 = ['a', 'b', 'c']\n[filters]\n" +
         filters;
}

TEST(EdgeGreedy, AnswersFigureOneWithTheSharedFilterAlone) {
  // At s = 0.5, a and c score 1 / (1 + 2.5), and b scores 1 / (1.5 + 3.5).
  EXPECT_THAT(run(figure_one("")).items[0].filters(), ElementsAre(1));
  // In numerical order F1 settles Q1 and Q3, and F2 is still needed.
  EXPECT_THAT(run(figure_one("a = { cost = 0.1 }")).items[0].filters(), ElementsAre(0, 1));
}

TEST(EdgeGreedy, WeighsCostAndSelectivityAsEquationOne) {
  // b scores cost / 5 against a's 1 / 3.5, so it loses the lead above a cost of 10 / 7. Only q2 is
  // open after a, and there c's 1 / 1.5 beats b's 1.43 / 1.5.
  EXPECT_THAT(run(figure_one("b = { cost = 1.42 }")).items[0].filters(), ElementsAre(1));
  EXPECT_THAT(run(figure_one("b = { cost = 1.43 }")).items[0].filters(), ElementsAre(0, 2));
  // b scores 1 / (3 s + 7 (1 - s)), which is a's at s = 0.875.
  EXPECT_THAT(run(figure_one("b = { selectivity = 0.87 }")).items[0].filters(), ElementsAre(1));
  EXPECT_THAT(run(figure_one("b = { selectivity = 0.88 }")).items[0].filters(), ElementsAre(0, 2));
}

}  // namespace
}  // namespace riffle::testing

// The other orderers and the drift detectors, against values worked by hand, brute force, and the
// faults that such code is known for.
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "greedy/scripts.hpp"

namespace riffle::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Written, TakesQueriesAndFiltersAsWrittenWhereAllRunsEverything) {
  const std::string queries = "[queries]\np = ['c', 'b', 'a']\nq = ['c', 'd']";
  const std::vector<std::string> scripts{"T", "F", "T", "T"};
  EXPECT_THAT(run_scripts("base = 'written'", scripts, 1, queries).items[0].filters(),
              ElementsAre(2, 1, 3));
  EXPECT_EQ(run_scripts("base = 'all'", {"F", "F", "F", "F"}, 1, queries).mean_cost(), 4);
}

TEST(RandomOrder, FindsTheOneFalseFilterOfFiveAfterThreeOnAverage) {
  EXPECT_NEAR(run_scripts("base = 'random'", {"T", "T", "T", "T", "F"}, 2000).mean_cost(), 3, 0.12);
}

TEST(QueryGreedy, CountsTheQueriesThatEitherOutcomeDecides) {
  // a decides 0.5 * 2 + 0.5 * 1 queries, and b decides 0.8 * 1.
  const auto first = [](const std::string& cost) {
    return run_scripts("base = 'query-greedy'", {"T", "T"}, 1,
                       "[filters]\na = { cost = " + cost +
                           " }\nb = { selectivity = 0.2 }\n[queries]\np = ['a']\nq = ['a', 'b']")
        .items[0]
        .filters()[0];
  };
  EXPECT_EQ(first("1.87"), 0);
  EXPECT_EQ(first("1.88"), 1);
}

TEST(DuckDbSwap, KeepsAGoodSwapUndoesABadOneAndThenTriesItLess) {
  const Recording recording =
      run_scripts("orderer = { plugin = 'duckdb-swap', batch = 2 }", {"T", "F"}, 8000);
  std::vector<std::int64_t> items;
  for (const RecordedDecision& made : recording.decisions_of("reorder")) items.push_back(made.item);
  ASSERT_GE(items.size(), 3);
  // After 5 + 20 batches; after 10 + 20 more; and undone 10 later.
  EXPECT_THAT(std::vector(items.begin(), items.begin() + 3), ElementsAre(49, 109, 129));
  // Without the halving there would be 130 trials, each logged twice.
  EXPECT_LT(items.size(), 30);
  EXPECT_LT(recording.mean_cost(), 1.05);
}

TEST(VeloxRank, TriesWhatNeverRanAndThenSortsByLifetimeCostToDrop) {
  const Recording recording =
      run_scripts("orderer = { plugin = 'velox-rank', batch = 4, start = 'written' }",
                  {"F", "TFTT", "FT"}, 8, "[filters]\na = { cost = 3 }");
  EXPECT_THAT(order_after(recording, "velox-rank", 2), ElementsAre(0, 1, 2));
  EXPECT_THAT(order_after(recording, "velox-rank", 3), ElementsAre(1, 2, 0));
  // a has paid 15 for 5 drops, b 4 for 1, and c 3 for 2.
  EXPECT_THAT(order_after(recording, "velox-rank", 7), ElementsAre(2, 0, 1));
}

TEST(EddyLottery, DrawsByLastWindowsTicketsOverCost) {
  const Recording recording = run_scripts("orderer = { plugin = 'eddy-lottery', batch = 3 }",
                                          {"T", "F"}, 3000, "[filters]\nb = { cost = 2 }");
  const auto a_first = std::ranges::count_if(
      recording.items, [](const RecordedItem& item) { return item.filters()[0] == 0; });
  EXPECT_NEAR(a_first / 3000.0, 1 / (1 + (3 + 1) / 2.0), 0.03);
}

/// The least expected cost over every decision tree, if each filter is true on a third of the items
/// and the first guards the fifth.
double least_cost(const std::vector<std::vector<int>>& queries, const std::vector<double>& costs,
                  std::string& known) {
  double least = 0;
  bool found = false;
  for (int filter = 0; filter < std::ssize(costs); ++filter) {
    const auto is_false = [&](int other) { return known[other] == 'F'; };
    const bool useful = std::ranges::any_of(queries, [&](const std::vector<int>& query) {
      return std::ranges::count(query, filter) > 0 && std::ranges::none_of(query, is_false);
    });
    if (known[filter] != '?' || !useful || (filter == 4 && known[0] != 'T')) continue;
    double total = costs[filter];
    for (const auto& [outcome, chance] : {std::pair('T', 1 / 3.0), std::pair('F', 2 / 3.0)}) {
      known[filter] = outcome;
      total += chance * least_cost(queries, costs, known);
    }
    known[filter] = '?';
    least = found ? std::min(least, total) : total;
    found = true;
  }
  return least;
}

TEST(Optimal, EqualsTheBestDecisionTree) {
  constexpr int kFilters = 5;
  constexpr int kItems = 243;  // every combination, with each filter true on a third
  int beats_greedy = 0;
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    Random random(seed);
    std::vector<std::string> scripts;
    std::vector<double> costs;
    std::string rest = "[filters]\n";
    for (int filter = 0, period = 1; filter < kFilters; ++filter, period *= 3) {
      scripts.push_back(std::string(period, 'T') + std::string(2 * period, 'F'));
      costs.push_back(random.between(1, 9));
      rest += static_cast<char>('a' + filter);
      rest += " = { selectivity = 0.3333333333333333, cost = " + std::to_string(costs.back());
      rest += filter == 4 ? ", after = ['a'] }\n" : " }\n";
    }
    rest += "[queries]\n";
    for (int query = 0; query < 4; ++query) {
      rest += "q" + std::to_string(query) + " = [";
      for (int i = 0; i < 3; ++i)
        rest += {'\'', static_cast<char>('a' + random.below(5)), '\'', ','};
      rest += "]\n";
    }
    const Recording recording = run_scripts(
        "orderer = { plugin = 'optimal', model = 'independent' }", scripts, kItems, rest);
    std::string known(kFilters, '?');
    ASSERT_NEAR(recording.mean_cost(), least_cost(recording.queries, costs, known), 1e-9) << seed;
    const double greedy = run_scripts("base = 'na'", scripts, kItems, rest).mean_cost();
    beats_greedy += recording.mean_cost() < greedy - 1e-9 ? 1 : 0;
  }
  EXPECT_GT(beats_greedy, 0);
}

TEST(Optimal, FindsTheBestFixedOrderWhereGreedIsWrong) {
  // a drops the most, but b and c drop everything between them.
  const std::vector<std::string> scripts{dropping(22, 78), dropping(0, 51), dropping(51, 100)};
  EXPECT_DOUBLE_EQ(run_scripts("base = 'optimal'", scripts, 400).mean_cost(300), 1.49);
}

TEST(Optimal, RefusesMoreThanFourteenFilters) {
  const auto with = [](int filters, int queries) {
    return refusal(
        "strategy = 'optimal'\n[workload]\nplugin = 'correlated'\nitems = 0\nfilters = " +
        std::to_string(filters) + "\nqueries = " + std::to_string(queries));
  };
  EXPECT_EQ(with(14, 1), "");
  EXPECT_THAT(with(15, 1), HasSubstr("\"q0\" has 15 filters, and the limit is 14"));
  EXPECT_THAT(with(15, 12), HasSubstr("15 filters, and the limit is 14"));
}

TEST(Orderers, NeverMoveAFilterAheadOfItsGuardOrRunItTwiceLongAfterWarmUp) {
  // c is cheap and drops all that it sees, and is in error wherever its guard is false.
  std::vector<std::string> orderers = shipped(RIFFLE_ORDERER);
  orderers.emplace_back("optimal");
  for (const std::string& orderer : orderers) {
    const Recording recording = run_scripts(
        "orderer = '" + orderer + "'", {"TTTTTTF", "TTTF", "FFFE"}, 8000,
        "[filters]\nb = { cost = 9 }\nc = { cost = 0.1, selectivity = 0, after = ['b'] }\n"
        "[queries]\np = ['a', 'c']\nq = ['c', 'b']");
    for (const RecordedItem& item : recording.items) {
      std::set<int> done;
      for (const Evaluation& evaluation : item.evaluations) {
        ASSERT_TRUE(evaluation.observed()) << orderer;
        ASSERT_TRUE(evaluation.filter != 2 || done.contains(1)) << orderer;
        ASSERT_TRUE(done.insert(evaluation.filter).second) << orderer;
      }
    }
  }
}

/// A stretch of 1,000 random outcomes for each selectivity.
std::string stretches(std::uint64_t seed, const std::vector<double>& selectivities) {
  Random random(seed);
  std::string script;
  for (const double s : selectivities) {
    for (int item = 0; item < 1000; ++item) script += random.chance(s) ? 'T' : 'F';
  }
  return script;
}

std::vector<RecordedDecision> alarms(const std::string& monitor, const std::string& script,
                                     const std::string& rest = "") {
  return run_scripts("monitors = [" + monitor + "]", {script}, script.size(), rest)
      .decisions_of("changed");
}

class Detector : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, Detector, ::testing::Values("'adwin'", "'cusum'", "'page-hinkley'"));

TEST_P(Detector, IsSilentOnAConstantStream) {
  for (const char outcome : {'T', 'F', 'E'}) {
    EXPECT_TRUE(alarms(GetParam(), std::string(5000, outcome)).empty()) << outcome;
  }
}

TEST_P(Detector, TakesNoErrorForAnObservation) {
  EXPECT_TRUE(alarms(GetParam(), std::string(500, 'T') + std::string(500, 'E')).empty());
}

TEST_P(Detector, SeesARiseAndAFallAlikeAndAlarmsOnceForEach) {
  int extra = 0;
  double error = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const std::vector<RecordedDecision> raised =
        alarms(GetParam(), stretches(seed, {0.2, 0.7, 0.2}));
    for (const int change : {1000, 2000}) {
      const auto first = std::ranges::lower_bound(raised, change, {}, &RecordedDecision::item);
      ASSERT_NE(first, raised.end());
      EXPECT_LT(first->item, change + 100);
      error += std::abs(first->evidence.value - (change == 1000 ? 0.7 : 0.2));
    }
    extra += static_cast<int>(raised.size()) - 2;
  }
  EXPECT_LE(extra, 4) << "of 40 changes";
  EXPECT_LT(error / 40, 0.12) << "in the selectivities that the alarms carry";
}

TEST(Adwin, ShrinksSeveralTimesForOneChange) {
  EXPECT_GT(alarms("{ plugin = 'adwin', repeat = true }", stretches(1, {0.2, 0.7})).size(), 1);
}

TEST(Adwin, CutsAtTheEpsilonOfItsPaper) {
  const auto raised = alarms("'adwin'", std::string(64, 'F') + std::string(32, 'T'));
  ASSERT_EQ(raised.size(), 1);
  const double m = 1 / (1 / 64.0 + 1 / 32.0);
  const double log_term = std::log(2 / (0.002 / std::log(96)));
  EXPECT_DOUBLE_EQ(raised[0].evidence.statistic, 1);
  EXPECT_NEAR(raised[0].evidence.threshold,
              std::sqrt(2 / m * (2 / 9.0) * log_term) + 2 / (3 * m) * log_term, 1e-12);
  EXPECT_DOUBLE_EQ(raised[0].evidence.value, 1);
}

TEST(Cusum, StartsFromAGivenSelectivity) {
  // Each true outcome adds 1 - 0.25 - 0.125, and the 17th passes 10.
  const auto raised =
      alarms("'cusum'", std::string(50, 'T'), "[filters]\na = { selectivity = 0.25 }");
  ASSERT_EQ(raised.size(), 1);
  EXPECT_EQ(raised[0].item, 16);
}

TEST(PageHinkley, AlarmsWhereTheTextbookFormDoes) {
  const std::string script = stretches(3, {0.3, 0.6});
  double passes = 0;
  double sum = 0;
  double minimum = 0;
  int item = 0;
  for (; sum - minimum <= 10; ++item) {
    const double x = script.at(item) == 'T' ? 1 : 0;
    passes += x;
    sum += x - passes / (item + 1) - 0.125;
    minimum = std::min(minimum, sum);
  }
  EXPECT_EQ(alarms("'page-hinkley'", script).at(0).item, item - 1);
}

}  // namespace
}  // namespace riffle::testing

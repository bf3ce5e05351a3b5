// The baselines and the optimal orderer, against values worked by hand and brute force.
#include <gmock/gmock.h>

#include <algorithm>
#include <riffle/random.hpp>
#include <set>

#include "support/scripts.hpp"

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

}  // namespace
}  // namespace riffle::testing

// The planner, on cases worked by hand.
#include <gmock/gmock.h>

#include <orderers/planner/fixed_order.hpp>
#include <riffle/orderer.hpp>
#include <riffle/workload.hpp>

#include "support/random_problem.hpp"
#include "support/scripts.hpp"

namespace riffle::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

const std::string kPlanner = "{ orderer = 'planner', updater = 'frozen' }";

TEST(Planner, OrdersOneQueryByCostOverTheChanceOfFalse) {
  // The ranks are 4 / 0.9, 1 / 0.1, 3 / 1 and 2 / 0.4.
  const Recording recording = run(scripted_under(kPlanner, {"T", "T", "T", "T"}, R"(
      [filters]
      a = { cost = 4, selectivity = 0.1 }
      b = { cost = 1, selectivity = 0.9 }
      c = { cost = 3, selectivity = 0.0 }
      d = { cost = 2, selectivity = 0.6 }
      [queries]
      q = ['a', 'b', 'c', 'd'])"));
  EXPECT_THAT(recording.items[0].filters(), ElementsAre(2, 0, 3, 1));
}

TEST(Planner, FindsTheCoverThatGreedMisses) {
  // a is in four of the six queries, but b and c, which are needed anyway, cover them all.
  const std::string problem = R"(
      [filters]
      a = { selectivity = 0.0 }
      b = { selectivity = 0.0 }
      c = { selectivity = 0.0 }
      d = { selectivity = 0.0 }
      e = { selectivity = 0.0 }
      [queries]
      q1 = ['a', 'b']
      q2 = ['a', 'b']
      q3 = ['a', 'c']
      q4 = ['a', 'c']
      q5 = ['b', 'd']
      q6 = ['c', 'e'])";
  const std::vector<std::string> scripts(5, "F");
  EXPECT_EQ(run(scripted_under("'na'", scripts, problem)).mean_cost(), 3);
  EXPECT_THAT(run(scripted_under(kPlanner, scripts, problem)).items[0].filters(),
              UnorderedElementsAre(1, 2));
}

TEST(Planner, PaysAGuardForWhatItUnlocks) {
  // a never drops anything, but a and b together drop everything for 2, where c takes 5.
  const Recording recording = run(scripted_under(kPlanner, {"T", "F", "F"}, R"(
      [filters]
      a = { selectivity = 1.0 }
      b = { selectivity = 0.0, after = ['a'] }
      c = { selectivity = 0.0, cost = 5 }
      [queries]
      q = ['b', 'c'])"));
  EXPECT_THAT(recording.items[0].filters(), ElementsAre(0, 1));
}

TEST(Planner, BeatsEdgeGreedyWithAThousandFilters) {
  const std::string large = "items = 20\nfilters = 1000\nqueries = 1500\nchanged = 0.0";
  EXPECT_LT(run(synthetic_under(kPlanner, large)).mean_cost(),
            run(synthetic_under("'na'", large)).mean_cost());
}

/// Three queries, each of a plain filter that costs 4 and a free test of one feature. All are
/// false. The feature costs 6.
class SharedFeature : public Workload {
  void declare(Declaration& plugin) override { plugin.summary = "Filters that share a feature"; }
  void open(Setup& setup) override {
    const int model = setup.add_feature("model", 6);
    for (const std::string name : {"x", "y", "z"}) {
      const int plain = setup.add_filter({.name = "plain-" + name, .cost = 4});
      const int test = setup.add_filter({.name = "test-" + name, .cost = 0, .features = {model}});
      setup.add_query(name, std::vector{plain, test});
    }
  }
  Batch next(Context& /*context*/) override {
    return std::exchange(done_, true) ? Batch::end() : Batch(1);
  }
  Result evaluate(int /*filter*/, const Item& /*item*/) override { return false; }
  Result compute(int /*feature*/, const Item& /*item*/) override { return Value::of_real(0); }

  bool done_ = false;
};

TEST(Planner, SharesAFeaturesCostAmongItsFilters) {
  const auto cost = [](const std::string& strategy) {
    return run("strategy = " + strategy + "\nworkload = { plugin = 'shared' }",
               {describe<SharedFeature>("shared")})
        .mean_cost();
  };
  EXPECT_EQ(cost("'na'"), 12);
  EXPECT_EQ(cost(kPlanner), 6);
  EXPECT_EQ(cost("'clairvoyant'"), 6);
}

/// One query of three tests: x and y of a feature that costs 2, z of one that costs 1. x and z are
/// free, and true on three items in five. y is false, but costs 100 itself.
class TwoFeatures : public Workload {
  void declare(Declaration& plugin) override { plugin.summary = "Two features in one query"; }
  void open(Setup& setup) override {
    const int dear = setup.add_feature("dear", 2);
    const int cheap = setup.add_feature("cheap", 1);
    const auto test = [&](const char* name, double cost, double selectivity, int feature) {
      return setup.add_filter(
          {.name = name, .cost = cost, .selectivity = selectivity, .features = {feature}});
    };
    setup.add_query("q", std::vector{test("x", 0, 0.6, dear), test("y", 100, 0, dear),
                                     test("z", 0, 0.6, cheap)});
  }
  Batch next(Context& /*context*/) override {
    return std::exchange(done_, true) ? Batch::end() : Batch(125);
  }
  Result evaluate(int filter, const Item& item) override {
    const std::array digits{item.index() % 5, item.index() / 5 % 5, item.index() / 25};
    return filter != 1 && digits[filter] < 3;
  }
  Result compute(int /*feature*/, const Item& /*item*/) override { return Value::of_real(0); }

  bool done_ = false;
};

TEST(Planner, SolvesTheLastFiltersExactlyBeforeItBuysAFeature) {
  const auto cost = [](const std::string& orderer) {
    return run("strategy.orderer = " + orderer + "\nworkload = { plugin = 'two' }",
               {describe<TwoFeatures>("two")})
        .mean_cost();
  };
  // y bears most of the feature that it shares with x, so x looks cheaper than z.
  EXPECT_NEAR(cost("{ plugin = 'planner', budget = 0 }"), 2 + 0.6 * 1 + 0.36 * 100, 1e-9);
  EXPECT_NEAR(cost("'planner'"), 1 + 0.6 * 2 + 0.36 * 100, 1e-9);
  EXPECT_NEAR(cost("'optimal'"), 1 + 0.6 * 2 + 0.36 * 100, 1e-9);
}

/// One query of a plain filter that costs 2 and four free tests of a feature that costs 3. All are
/// false.
class TestedOften : public Workload {
  void declare(Declaration& plugin) override { plugin.summary = "One feature with many tests"; }
  void open(Setup& setup) override {
    const int model = setup.add_feature("model", 3);
    std::vector filters{setup.add_filter({.name = "plain", .cost = 2, .selectivity = 0})};
    for (const char* name : {"w", "x", "y", "z"}) {
      filters.push_back(
          setup.add_filter({.name = name, .cost = 0, .selectivity = 0, .features = {model}}));
    }
    setup.add_query("q", filters);
  }
  Batch next(Context& /*context*/) override {
    return std::exchange(done_, true) ? Batch::end() : Batch(1);
  }
  Result evaluate(int /*filter*/, const Item& /*item*/) override { return false; }
  Result compute(int /*feature*/, const Item& /*item*/) override { return Value::of_real(0); }

  bool done_ = false;
};

TEST(Planner, LetsAFeatureDecideAQueryOnlyOnce) {
  EXPECT_EQ(run("strategy.orderer = { plugin = 'planner', budget = 0 }\nworkload.plugin = 'often'",
                {describe<TestedOften>("often")})
                .mean_cost(),
            2);
}

TEST(Planner, PlansAFewSharedFiltersExactly) {
  for (int seed = 1; seed <= 20; ++seed) {
    const auto cost = [&](const std::string& orderer) {
      return run("seed = " + std::to_string(seed) + "\n" +
                 synthetic_under("{ orderer = '" + orderer + "', updater = 'frozen' }",
                                 "filters = 6\nqueries = 4\npopularity = 2\nitems = 200\n"
                                 "changed = 0.0\nselectivity = [0.3, 0.9]"))
          .mean_cost();
    };
    EXPECT_NEAR(cost("planner"), cost("optimal"), 1e-9) << seed;
  }
}

TEST(Planner, PaysOnceForAFilterThatStandsTwiceInAFormula) {
  // a decides alone, half of the time for 3. Counted twice, it would look dearer than b and c.
  const std::string problem = R"(
      items = 8
      [filters]
      a = { cost = 3, selectivity = 0.5 }
      b = { cost = 2, selectivity = 0.5 }
      c = { cost = 2, selectivity = 0.5 }
      [queries]
      q = '(a and b) or (a and c)')";
  const std::vector<std::string> scripts{"TF", "TTFF", "TTTTFFFF"};
  EXPECT_EQ(run(scripted_under(kPlanner, scripts, problem)).mean_cost(), 3 + 0.5 * (2 + 0.5 * 2));
}

TEST(Planner, JoinsTheItemsThatWaitForACallWithAnOverhead) {
  // Where a is true, c settles both queries. The other items have a slight reason to prefer b.
  std::string script(8, 'T');  // A full batch shows what the others waste.
  while (script.size() < 400) script += "TF";
  const std::string problem = R"(
      items = 400
      [filters]
      a = { cost = 0, selectivity = 0.5 }
      b = { cost = 1, selectivity = 0.0, calls = { batch = 8, overhead = 8 } }
      c = { cost = 1.1, selectivity = 0.0, calls = { batch = 8, overhead = 8 } }
      d = { cost = 100, selectivity = 0.0 }
      [queries]
      q1 = ['b', 'c']
      q2 = )";
  for (const std::string q2 : {"['a', 'c', 'd']", "'a and c and (d or not a)'"}) {
    const Recording recording =
        run("in_flight = 8\n" + scripted_under(kPlanner, {script, "F", "F", "F"}, problem + q2));
    EXPECT_LT(recording.mean_cost(200), 2.2) << q2;  // In two batches of four, it would be 3.
  }
}

TEST(Planner, WalksALongChainOfGuards) {
  std::string problem = "filters = 40\nqueries = 1\npopularity = 1\nitems = 20\nchanged = 0.0\n";
  problem += "selectivity = [0.95, 1.0]\n";
  for (int filter = 1; filter < 40; ++filter) {
    problem += "[filters.f" + std::to_string(filter) + "]\n";
    problem += "after = ['f" + std::to_string(filter - 1) + "']\n";
  }
  EXPECT_EQ(run(synthetic_under(kPlanner, problem)).mean_cost(),
            run(synthetic_under("'written'", problem)).mean_cost());
}

/// The planner's fallback alone, so that no clock decides.
class Fixed : public Orderer {
  void declare(Declaration& plugin) override { plugin.summary = "Follows the fixed order"; }
  void start(riffle::Run& run) override {
    order_ = std::make_unique<planner::FixedOrder>(run);
    order_->revise();
  }
  void item_begins(Run& /*run*/) override { order_->turn_to_another_item(); }
  int pick(Run& /*run*/) override { return order_->pick(); }

  std::unique_ptr<planner::FixedOrder> order_;
};

TEST(FixedOrder, TakesWhatClosesTheMostQueriesForItsCost) {
  // c closes two queries for 1.5. Then only q3 is likely to be open, and d is the cheaper for it.
  const Recording recording = run(scripted_under("{ orderer = 'fixed' }", {"T", "T", "T", "T"}, R"(
      [filters]
      a = { cost = 3, selectivity = 0.1 }
      b = { cost = 4, selectivity = 0.1 }
      c = { cost = 1.5, selectivity = 0.1 }
      d = { cost = 1, selectivity = 0.1 }
      [queries]
      q1 = ['a', 'c']
      q2 = ['b', 'c']
      q3 = ['a', 'd'])"),
                                  {describe<Fixed>("fixed")});
  EXPECT_THAT(recording.items[0].filters(), ElementsAre(2, 3, 0, 1));
}

TEST(FixedOrder, AnswersRightlyWithGuardsAndErrors) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const RandomProblem problem(seed, 50);
    const std::string toml = "strategy.orderer = 'fixed'\n" + problem.toml;
    for (const RecordedItem& item : run(toml, {describe<Fixed>("fixed")}).items)
      ASSERT_EQ(item.matches, problem.queries_that_are(Outcome::True, item.index)) << seed;
  }
}

}  // namespace
}  // namespace riffle::testing

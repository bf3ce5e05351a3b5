// The planner, the tracker and the clairvoyant orderer, against brute force and cases worked by
// hand.
#include <gmock/gmock.h>

#include <algorithm>
#include <riffle/monitor.hpp>
#include <riffle/workload.hpp>
#include <set>
#include <updaters/tracker/running_cost.hpp>

#include "support/harness.hpp"
#include "support/random_problem.hpp"

namespace riffle::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

std::string scripted(const std::string& strategy, const std::vector<std::string>& scripts,
                     const std::string& sections) {
  std::string toml = "strategy = " + strategy + "\n[workload]\nplugin = 'scripted'\noutcomes = [";
  for (const std::string& script : scripts) toml += "'" + script + "', ";
  return toml + "]\n" + sections;
}

std::string synthetic(const std::string& strategy, const std::string& keys) {
  return "strategy = " + strategy + "\n[workload]\nplugin = 'synthetic'\n" + keys;
}

/// Outcomes that flip with that chance at each item: 0.5 is a fair coin.
std::string flipping(std::uint64_t seed, int items, double chance) {
  Random random(seed);
  std::string script;
  for (bool passed = false; std::ssize(script) < items; script += passed ? 'T' : 'F') {
    passed ^= random.chance(chance);
  }
  return script;
}

// ---- Answers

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
  const Recording named = run(synthetic("'riffle'", "items = 100"));
  const Recording unnamed = run("[workload]\nplugin = 'synthetic'\nitems = 100");
  for (const RecordedItem& item : named.items) {
    ASSERT_EQ(unnamed.items.at(item.index).filters(), item.filters());
  }
}

TEST(Riffle, CostsLessThanGtUnderDriftAndLessStillWithPlanning) {
  const auto cost = [](const std::string& strategy) {
    return run(synthetic(strategy, "items = 1500")).mean_cost();
  };
  const double unplanned =
      cost("{ orderer = { plugin = 'planner', budget = 0 }, updater = 'tracker' }");
  EXPECT_LT(unplanned, cost("'gt'"));
  EXPECT_LT(cost("'riffle'"), 0.98 * unplanned);
}

// ---- The clairvoyant orderer

/// Over every set of filters that could have run and that decides every query.
double cheapest_proof(const RandomProblem& problem, const std::vector<double>& costs, int item) {
  const auto mask_of = [](const std::vector<int>& filters) {
    unsigned mask = 0;
    for (const int filter : filters) mask |= 1U << filter;
    return mask;
  };
  const int count = static_cast<int>(costs.size());
  std::vector<unsigned> needs(count);
  unsigned runnable = 0;
  unsigned failing = 0;
  for (int filter = 0; filter < count; ++filter) {
    needs[filter] = 1U << filter;
    for (const int guard : problem.guards[filter]) needs[filter] |= needs[guard];
    if (problem.outcome(filter, item) != Outcome::Blocked) runnable |= 1U << filter;
    if (problem.outcome(filter, item) == Outcome::False) failing |= 1U << filter;
  }
  const auto closure = [&](unsigned set) {
    for (int filter = 0; filter < count; ++filter)
      set |= (set >> filter & 1U) != 0 ? needs[filter] : 0;
    return set;
  };
  std::vector<unsigned> queries;
  queries.reserve(problem.queries.size());
  for (const auto& query : problem.queries) queries.push_back(closure(mask_of(query)) & runnable);

  double least = 1e9;
  for (unsigned set = 0; set < 1U << count; ++set) {
    const auto decided = [&](unsigned query) {
      return (query & set & failing) != 0 || (query & ~set) == 0;
    };
    if ((set & ~runnable) != 0 || !std::ranges::all_of(queries, decided) || closure(set) != set)
      continue;
    double cost = 0;
    for (int filter = 0; filter < count; ++filter) cost += (set >> filter & 1U) * costs[filter];
    least = std::min(least, cost);
  }
  return least;
}

TEST(Clairvoyant, EqualsBruteForceWithOrWithoutLocalSearch) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const RandomProblem problem(seed, 10);
    const std::string steps = seed % 2 == 0 ? "0" : "30";
    const Recording floor =
        run("strategy = { orderer = { plugin = 'clairvoyant', steps = " + steps + " } }\n" +
            problem.toml);
    ASSERT_THAT(floor.tables.at("/metrics/clairvoyant/proven").at("share"), ElementsAre(1));
    for (const RecordedItem& item : floor.items) {
      ASSERT_EQ(item.matches, problem.queries_that_are(Outcome::True, item.index));
      ASSERT_EQ(item.cost, cheapest_proof(problem, floor.windows.back().filter_cost, item.index))
          << "seed " << seed << ", item " << item.index;
    }
  }
}

TEST(Clairvoyant, SaysWhenItIsAnEstimate) {
  const Recording large = run(synthetic("'clairvoyant'", "items = 3"));
  EXPECT_THAT(large.warnings, ElementsAre(HasSubstr("estimate of the floor")));
  EXPECT_THAT(large.tables.at("/metrics/clairvoyant/proven").at("share"), ElementsAre(0));
}

// ---- The planner

const std::string kPlanner = "{ orderer = 'planner', updater = 'frozen' }";

TEST(Planner, OrdersOneQueryByCostOverTheChanceOfFalse) {
  // The ranks are 4 / 0.9, 1 / 0.1, 3 / 1 and 2 / 0.4.
  const Recording recording = run(scripted(kPlanner, {"T", "T", "T", "T"}, R"(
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
  EXPECT_EQ(run(scripted("'na'", scripts, problem)).mean_cost(), 3);
  EXPECT_THAT(run(scripted(kPlanner, scripts, problem)).items[0].filters(),
              UnorderedElementsAre(1, 2));
}

TEST(Planner, PaysAGuardForWhatItUnlocks) {
  // a never drops anything, but a and b together drop everything for 2, where c takes 5.
  const Recording recording = run(scripted(kPlanner, {"T", "F", "F"}, R"(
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
  EXPECT_LT(run(synthetic(kPlanner, large)).mean_cost(), run(synthetic("'na'", large)).mean_cost());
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

/// One query of three tests: x and y of a feature that costs 2, z of one that costs 1. x and y are
/// true on one item in five, and z on two.
class TwoFeatures : public Workload {
  void declare(Declaration& plugin) override { plugin.summary = "Two features in one query"; }
  void open(Setup& setup) override {
    const int dear = setup.add_feature("dear", 2);
    const int cheap = setup.add_feature("cheap", 1);
    const auto test = [&](const char* name, double selectivity, int feature) {
      return setup.add_filter(
          {.name = name, .cost = 0, .selectivity = selectivity, .features = {feature}});
    };
    setup.add_query("q",
                    std::vector{test("x", 0.2, dear), test("y", 0.2, dear), test("z", 0.4, cheap)});
  }
  Batch next(Context& /*context*/) override {
    return std::exchange(done_, true) ? Batch::end() : Batch(125);
  }
  Result evaluate(int filter, const Item& item) override {
    const std::array digits{item.index() % 5, item.index() / 5 % 5, item.index() / 25};
    return digits[filter] < (filter == 2 ? 2 : 1);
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
  // At half of their feature each, x and y look cheaper than z.
  EXPECT_NEAR(cost("{ plugin = 'planner', budget = 0 }"), 2 + 0.2 * 0.2 * 1, 1e-9);
  EXPECT_NEAR(cost("'planner'"), 1 + 0.4 * 2, 1e-9);
  EXPECT_NEAR(cost("'optimal'"), 1 + 0.4 * 2, 1e-9);
}

// ---- The tracker

const std::string kWatchingAll = "{ orderer = 'all', updater = 'tracker' }";
const std::string kOneQuery =
    "filters = 20\nqueries = 1\npopularity = 1\nselectivity = [0.0, 1.0]\n";

TEST(Tracker, SignalsEachChangeOnce) {
  for (const std::string shape : {"sudden", "incremental"}) {
    const Recording recording =
        run(synthetic(kWatchingAll, kOneQuery + "changed = 0.5\nshape = '" + shape + "'"));
    const auto& changes = recording.tables.at("/truth/changes");
    std::multiset<double> signalled;
    for (const RecordedDecision& signal : recording.decisions_of("changed"))
      signalled.insert(signal.filter);
    EXPECT_THAT(signalled, ::testing::UnorderedElementsAreArray(changes.at("filter"))) << shape;
  }
}

TEST(Tracker, FindsNothingInAStableIndependentStream) {
  for (const std::string told : {"true", "false"}) {
    const Recording recording =
        run(synthetic(kWatchingAll, kOneQuery + "changed = 0.0\ntold = " + told));
    EXPECT_THAT(recording.decisions_of("changed"), IsEmpty());
    EXPECT_THAT(recording.decisions_of("link"), IsEmpty());
    const std::vector<double>& truth = recording.tables.at("/truth/selectivity").at("value");
    for (std::size_t filter = 0; filter < truth.size(); ++filter) {
      EXPECT_NEAR(recording.windows.back().selectivity[filter], truth[filter], 0.1);
    }
  }
}

TEST(Tracker, RediscoversAFilterThatItHadGivenUp) {
  // b passes everything, then nothing; a alone decides 90% of the items, at three times the cost.
  const Recording recording =
      run(scripted("'riffle'", {"FFFFFFFFFT", std::string(1000, 'T') + std::string(1000, 'F')},
                   "items = 2000\n[filters]\na = { cost = 3 }\n[queries]\nq = ['a', 'b']"));
  EXPECT_NEAR(recording.mean_cost(500, 1000), 3.1, 0.1);
  EXPECT_NEAR(recording.mean_cost(1500), 1, 0.01);
}

TEST(Tracker, UsesOutcomesThatPersist) {
  // No order that ignores the past pays less than 1 + 1/2 + 1/4 + 1/8 for four fair filters.
  std::vector<std::string> scripts(4);
  for (int filter = 0; filter < 4; ++filter) scripts[filter] = flipping(filter, 4000, 0.1);
  const auto cost = [&](const std::string& on) {
    return run(scripted("{ updater = { plugin = 'tracker', persistence = " + on + " } }", scripts,
                        "[queries]\nq = ['a', 'b', 'c', 'd']"))
        .mean_cost();
  };
  EXPECT_LT(cost("true"), 1.45);
  EXPECT_LT(cost("true"), cost("false"));
}

TEST(Tracker, UsesOutcomesEarlierInTheItem) {
  // a always runs. b copies it and c opposes it, so one more evaluation settles q2, not 1.5.
  const std::string coin = flipping(1, 3000, 0.5);
  std::string opposite = coin;
  for (char& outcome : opposite) outcome = outcome == 'T' ? 'F' : 'T';
  const Recording recording =
      run(scripted("'riffle'", {coin, coin, opposite}, "[queries]\nq1 = ['a']\nq2 = ['b', 'c']"));
  EXPECT_LT(recording.mean_cost(1000), 2.01);
  EXPECT_THAT(recording.decisions_of("changed"), IsEmpty());
}

/// One query of two false filters that report their costs: a 2 throughout; b 1 from that item, and
/// 10 before.
template <int kCheapFrom>
class ReportedCosts : public Workload {
  void declare(Declaration& plugin) override { plugin.summary = "Costs known only once paid"; }
  void open(Setup& setup) override {
    setup.add_query("q",
                    std::vector{setup.add_filter({.name = "a"}), setup.add_filter({.name = "b"})});
  }
  Batch next(Context& /*context*/) override {
    return std::exchange(done_, true) ? Batch::end() : Batch(8000);
  }
  Result evaluate(int filter, const Item& item) override {
    const double b = item.index() < kCheapFrom ? 10 : 1;
    return Result(false).costing(filter == 0 ? 2 : b);
  }

  bool done_ = false;
};

TEST(Tracker, RetriesADearFilterForASmallShareOfTheBill) {
  const Recording recording =
      run("workload = { plugin = 'costs' }", {describe<ReportedCosts<4000>>("costs")});
  EXPECT_LT(recording.mean_cost(0, 4000), 2 * 1.02);
  EXPECT_LT(recording.mean_cost(7500), 1.05);
}

/// One query of two false filters. a costs 2. b is free, but tests a feature that reports a cost of
/// 1 for 1,000 items, and then 3.
class DearerFeature : public Workload {
  void declare(Declaration& plugin) override { plugin.summary = "A feature whose cost rises"; }
  void open(Setup& setup) override {
    const int model = setup.add_feature("model", kUnknown);
    setup.add_query("q",
                    std::vector{setup.add_filter({.name = "a", .cost = 2}),
                                setup.add_filter({.name = "b", .cost = 0, .features = {model}})});
  }
  Batch next(Context& /*context*/) override {
    return std::exchange(done_, true) ? Batch::end() : Batch(1500);
  }
  Result evaluate(int /*filter*/, const Item& /*item*/) override { return false; }
  Result compute(int /*feature*/, const Item& item) override {
    return Result(Value::of_real(0)).costing(item.index() < 1000 ? 1 : 3);
  }

  bool done_ = false;
};

TEST(Tracker, FollowsAFeaturesCostForAnyOrderer) {
  const auto late_cost = [](const std::string& strategy) {
    return run("strategy = " + strategy + "\nworkload = { plugin = 'dearer' }",
               {describe<DearerFeature>("dearer")})
        .mean_cost(1200);
  };
  EXPECT_EQ(late_cost("'na'"), 3);  // The mean of all payments is still below 2.
  EXPECT_LT(late_cost("'riffle'"), 2.1);
  EXPECT_LT(late_cost("{ orderer = 'edge-greedy', updater = 'tracker' }"), 2.1);
}

/// At item 99, says one thing about filter 1.
template <SignalKind kKind>
class Announcer : public Monitor {
  void declare(Declaration& plugin) override { plugin.summary = "Raises one signal"; }
  void item_ends(Run& run) override {
    if (run.item() == 99)
      run.signal(kKind, kKind == SignalKind::AllChanged ? kNone : 1, {.value = 0.1});
  }
};

template <SignalKind kKind>
double estimate_after() {
  // b is never needed, so only the signal can move it.
  return run("window = 101\n" +
                 scripted("{ monitors = ['announcer'], updater = 'tracker' }", {"F", "T"},
                          "items = 101\n[filters]\na = { selectivity = 0.0 }\n"
                          "b = { selectivity = 0.9, cost = 100 }\n[queries]\nq = ['a', 'b']"),
             {describe<Announcer<kKind>>("announcer")})
      .windows.back()
      .selectivity[1];
}

TEST(Tracker, HeedsEachKindOfSignal) {
  const double undisturbed = estimate_after<SignalKind::Cleared>();
  EXPECT_GT(undisturbed, 0.75);
  EXPECT_LT(estimate_after<SignalKind::Suspect>(), undisturbed - 0.1);
  EXPECT_LT(estimate_after<SignalKind::AllChanged>(), undisturbed - 0.1);
  EXPECT_LT(estimate_after<SignalKind::Changed>(), 0.3);
}

TEST(RunningCost, ForgetsAColdStartAndShrugsOffAPause) {
  tracker::RunningCost cost;
  cost.add(1000, true, 0, 100);
  EXPECT_EQ(cost.estimate(5'000, 100), 1000);
  EXPECT_EQ(cost.estimate(10'000, 100), 0);
  for (int call = 0; call < 40; ++call) cost.add(call == 35 ? 1000 : 1, true, 0, 100);
  EXPECT_NEAR(cost.estimate(0, 100), 1, 0.15);
  for (int call = 0; call < 150; ++call) cost.add(20, true, 0, 100);
  EXPECT_NEAR(cost.estimate(0, 100), 20, 1);
}

}  // namespace
}  // namespace riffle::testing

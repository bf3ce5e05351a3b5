// The tracker, on streams whose changes and costs are known.
#include <gmock/gmock.h>

#include <riffle/monitor.hpp>
#include <riffle/random.hpp>
#include <riffle/workload.hpp>
#include <set>

#include "support/scripts.hpp"

namespace riffle::testing {
namespace {

using ::testing::IsEmpty;

/// Outcomes that flip with that chance at each item: 0.5 is a fair coin.
std::string flipping(std::uint64_t seed, int items, double chance) {
  Random random(seed);
  std::string script;
  for (bool passed = false; std::ssize(script) < items; script += passed ? 'T' : 'F') {
    passed ^= random.chance(chance);
  }
  return script;
}

const std::string kWatchingAll = "{ orderer = 'all', updater = 'tracker' }";
const std::string kOneQuery =
    "filters = 20\nqueries = 1\npopularity = 1\nselectivity = [0.0, 1.0]\n";

TEST(Tracker, SignalsEachChangeOnce) {
  for (const std::string shape : {"sudden", "incremental"}) {
    const Recording recording =
        run(synthetic_under(kWatchingAll, kOneQuery + "changed = 0.5\nshape = '" + shape + "'"));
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
        run(synthetic_under(kWatchingAll, kOneQuery + "changed = 0.0\ntold = " + told));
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
  const Recording recording = run(
      scripted_under("'riffle'", {"FFFFFFFFFT", std::string(1000, 'T') + std::string(1000, 'F')},
                     "items = 2000\n[filters]\na = { cost = 3 }\n[queries]\nq = ['a', 'b']"));
  EXPECT_NEAR(recording.mean_cost(500, 1000), 3.1, 0.1);
  EXPECT_NEAR(recording.mean_cost(1500), 1, 0.01);
}

TEST(Tracker, UsesOutcomesThatPersist) {
  // No order that ignores the past pays less than 1 + 1/2 + 1/4 + 1/8 for four fair filters.
  std::vector<std::string> scripts(4);
  for (int filter = 0; filter < 4; ++filter) scripts[filter] = flipping(filter, 4000, 0.1);
  const auto cost = [&](const std::string& on) {
    return run(scripted_under("{ updater = { plugin = 'tracker', persistence = " + on + " } }",
                              scripts, "[queries]\nq = ['a', 'b', 'c', 'd']"))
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
  const Recording recording = run(
      scripted_under("'riffle'", {coin, coin, opposite}, "[queries]\nq1 = ['a']\nq2 = ['b', 'c']"));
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
                 scripted_under("{ monitors = ['announcer'], updater = 'tracker' }", {"F", "T"},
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

TEST(Tracker, CountsAnErrorAsDecidingNothing) {
  // b would be the better of the two, but for its errors. With a first, an item costs 1.3.
  const auto cost = [](const std::string& a, const std::string& b, const std::string& query) {
    return run(scripted_under("'riffle'", {a, b}, "items = 3000\n[queries]\nq = " + query))
        .mean_cost(1000);
  };
  EXPECT_NEAR(cost("FFTFFTFFTF", "EEFEEEE", "['b', 'a']"), 1.3, 0.03);
  EXPECT_NEAR(cost("TTFTTFTTFT", "EETEEEE", "'b or a'"), 1.3, 0.03);
}

TEST(Tracker, ComesBackToAFilterSoonAfterItsOutage) {
  // c settles both queries alone. While it is down, a and b must.
  const std::string down = std::string(3000, 'F') + std::string(300, 'E') + std::string(700, 'F');
  const Recording recording =
      run(scripted_under("{ updater = { plugin = 'tracker', hazard = 1e-6 } }", {"F", "F", down},
                         "items = 4000\n[filters]\nc = { cost = 1.2, selectivity = 0.0 }\n"
                         "[queries]\nq1 = ['a', 'c']\nq2 = ['b', 'c']"));
  EXPECT_LT(recording.mean_cost(3000, 3300), 2.1);
  EXPECT_NEAR(recording.mean_cost(3550), 1.2, 0.01);
}

TEST(Tracker, TakesAnUntriedFilterToBeLikeTheOthersOnEitherSideOfAFormula) {
  // All are rarely true. That makes those under "and" decide, and says no such thing of the others.
  const Recording recording = run(synthetic_under(
      "'riffle'",
      "filters = 8\nqueries = 1\npopularity = 1\nitems = 300\nchanged = 0.0\n"
      "told = false\nselectivity = [0.0, 0.0]\n[filters.f7]\ncost = 1e6\n[queries]\n"
      "any = 'f0 or f1 or f2 or f3 or f4 or f5'\nboth = 'f6 and f7'"));
  EXPECT_LT(recording.windows.back().selectivity[7], 0.3);
}

/// One query of five false filters that report their costs. The one at that place costs 1, and the
/// others 1,000.
template <int kCheap, int kItems>
class OneCheap : public Workload {
  void declare(Declaration& plugin) override { plugin.summary = "Dear filters and a cheap one"; }
  void open(Setup& setup) override {
    std::vector<int> filters;
    for (const char* name : {"a", "b", "c", "d", "e"})
      filters.push_back(setup.add_filter({.name = name}));
    setup.add_query("q", filters);
  }
  Batch next(Context& /*context*/) override {
    return std::exchange(done_, true) ? Batch::end() : Batch(kItems);
  }
  Result evaluate(int filter, const Item& /*item*/) override {
    return Result(false).costing(filter == kCheap ? 1 : 1000);
  }

  bool done_ = false;
};

TEST(Tracker, LeavesTheWrittenOrderOnlyOnceAFirstTryCanRepay) {
  const std::string toml = "workload = { plugin = 'one' }";
  EXPECT_EQ(run(toml, {describe<OneCheap<0, 200>>("one")}).mean_cost(), 1);
  EXPECT_EQ(run(toml, {describe<OneCheap<4, 600>>("one")}).mean_cost(500), 1);
}

}  // namespace
}  // namespace riffle::testing

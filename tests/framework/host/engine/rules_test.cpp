// The rules of the engine, each with a plugin written to lean on it.
#include <gmock/gmock.h>

#include <functional>
#include <riffle/filter.hpp>
#include <riffle/monitor.hpp>
#include <riffle/orderer.hpp>
#include <riffle/updater.hpp>
#include <riffle/workload.hpp>

#include "support/harness.hpp"

namespace riffle::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// What the puppets below do. Each test sets what it needs.
struct Strings {
  std::function<int(Run&)> pick = [](Run& run) { return *run.ready().begin(); };
  std::function<int(Run&)> probe = [](Run&) { return kNone; };
  std::function<void(Run&)> watch = [](Run&) {};
  std::function<void(Run&)> update = [](Run&) {};
  int features_computed = 0;
} strings;

template <bool IsOracle>
struct PuppetOrderer : Orderer {
  void declare(Declaration& plugin) override { plugin.oracle = IsOracle; }
  int pick(Run& run) override { return strings.pick(run); }
  int probe(Run& run) override { return strings.probe(run); }
};

struct EdgelessOrderer : PuppetOrderer<false> {
  void declare(Declaration& plugin) override { plugin.ignores_open_edges = true; }
};

struct PuppetMonitor : Monitor {
  void declare(Declaration& /*plugin*/) override {}
  void item_ends(Run& run) override { strings.watch(run); }
};

struct PuppetUpdater : Updater {
  void declare(Declaration& /*plugin*/) override {}
  void item_ends(Run& run) override { strings.update(run); }
};

/// Three rows: x = 1, missing, 3 and ms = 10, 20, 30.
struct Rows : Workload {
  void declare(Declaration& /*plugin*/) override {}
  void open(Setup& setup) override {
    setup.columns({{"x", Value::Type::Real}, {"ms", Value::Type::Text}});
  }
  Batch next(Context& /*context*/) override {
    if (++calls != 2) return calls == 1 ? Batch::not_yet() : Batch::end();
    ColumnBuilder x(Value::Type::Real);
    ColumnBuilder ms(Value::Type::Text);
    for (const double value : {1.0, kUnknown, 3.0}) x.add_real(value);
    for (const char* text : {"10", "20", "30"}) ms.add_text(text);
    Batch batch(3);
    batch.add_column(std::move(x));
    batch.add_column(std::move(ms));
    return batch;
  }
  int calls = 0;
};

/// As a filter, field > above; as a feature, the field doubled.
struct Over : Filter {
  void declare(Declaration& plugin) override {
    plugin.param("field", name, "").required();
    plugin.param("above", above, "");
  }
  void open(FieldContext& context) override { field = context.field(name); }
  Result evaluate(const Item& /*item*/) override { return field.read().number() > above; }
  Result compute(const Item& /*item*/) override {
    ++strings.features_computed;
    const std::optional<double> value = field.read().number();
    return value ? Result(Value::of_real(2 * *value)) : Result::error("nothing to double");
  }
  std::string name;
  double above = 0;
  Field field;
};

/// Query i applies to item i, and filter i reports the cost i + 1.
struct Alternating : Workload {
  void declare(Declaration& /*plugin*/) override {}
  void open(Setup& setup) override {
    setup.selects_queries();
    for (const char* name : {"left", "right"})
      setup.add_query(name, std::vector{setup.add_filter({name})});
  }
  Batch next(Context& /*context*/) override {
    if (item == 2) return Batch::end();
    Batch batch(1);
    batch.add_applicable(std::vector{item++});
    return batch;
  }
  Result evaluate(int filter, const Item& /*item*/) override {
    return Result(true).costing(filter + 1);
  }
  int item = 0;
};

class Rules : public ::testing::Test {
 protected:
  Rules() { strings = {}; }

  static std::string scripted(const std::string& outcomes, const std::string& rest,
                              const std::string& head = kPuppets) {
    return head + "[workload]\nplugin = 'scripted'\noutcomes = " + outcomes + "\n" + rest;
  }

  static constexpr const char* kPuppets =
      "strategy = { orderer = 'puppet', monitors = ['watcher'], updater = 'learner' }\n";
  static constexpr const char* kPair = "[queries]\nq = ['a', 'b']";
  const Plugins plugins{describe<PuppetOrderer<false>>("puppet"),
                        describe<PuppetOrderer<true>>("seer"),
                        describe<PuppetMonitor>("watcher"),
                        describe<PuppetUpdater>("learner"),
                        describe<Rows>("rows"),
                        describe<Over>("over"),
                        describe<Alternating>("alternating")};
};

TEST_F(Rules, AFalseFilterOutweighsAnError) {
  const Recording result = run(scripted("['EET', 'FTT']", kPair), plugins);
  EXPECT_THAT(result.items[0].errors, IsEmpty());
  EXPECT_THAT(result.items[1].errors, ElementsAre(0));
  EXPECT_THAT(result.items[2].matches, ElementsAre(0));
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("\"a\" had its first error at item 0")));
}

TEST_F(Rules, AProbePaysForItsGuardsAndStopsAtAFalseOne) {
  strings.probe = [](riffle::Run& run) { return run.is_pending(2) ? 2 : kNone; };
  const Recording result =
      run(scripted("['FF', 'TF', 'TT']", "[filters]\nc = { after = ['b'] }\n[queries]\nq = ['a']"),
          plugins);
  EXPECT_THAT(result.items[0].filters(Purpose::Probe), ElementsAre(1, 2));
  EXPECT_THAT(result.items[1].filters(Purpose::Probe), ElementsAre(1));
  EXPECT_THAT(result.items[1].choosers, ElementsAre("puppet", "puppet"));
  EXPECT_EQ(result.windows[0].orderer_probe_cost, 3);
}

TEST_F(Rules, ACycleOfGuardsIsRefused) {
  EXPECT_THAT(
      refusal(scripted("['T', 'T']", "[filters]\na = { after = ['b'] }\nb = { after = ['a'] }\n" +
                                         std::string(kPair)),
              plugins),
      AllOf(HasSubstr("case.toml:6"), HasSubstr("a after b after a")));
}

TEST_F(Rules, APickThatIsNotReadyEndsTheRunInThePluginsName) {
  const auto picking = [&](int filter, const std::string& rest) {
    strings.pick = [filter](riffle::Run&) { return filter; };
    return failure(scripted("['T', 'T', 'T']", rest), plugins);
  };
  EXPECT_THAT(picking(0, kPair),
              AllOf(HasSubstr("orderer \"puppet\""), HasSubstr("already evaluated")));
  EXPECT_THAT(picking(2, kPair), HasSubstr("in no open query"));
  EXPECT_THAT(picking(1, "[filters]\nb = { after = 'a' }\n[queries]\nq = ['b']"),
              HasSubstr("waits for a guard"));
  EXPECT_THAT(picking(3, kPair), HasSubstr("the filters are 0 to 2"));
  EXPECT_THAT(picking(kNone, kPair), HasSubstr("picked filter -1"));
}

TEST_F(Rules, EdgesAreCountedUnlessAWholeStrategyIgnoresThem) {
  const auto under = [](const std::string& monitors) {
    return "strategy = { orderer = 'edgeless', updater = 'tracker', monitors = [" + monitors +
           "] }\n[workload]\nplugin = 'scripted'\noutcomes = ['T', 'T']\n" + kPair;
  };
  const Plugins both{describe<EdgelessOrderer>("edgeless"), describe<PuppetMonitor>("idle")};
  std::vector<int> edges;
  strings.pick = [&](riffle::Run& run) {
    edges.push_back(run.open_edges(1));
    return *run.ready().begin();
  };
  run(under("'idle'"), both);
  EXPECT_THAT(edges, ElementsAre(2, 1));
  EXPECT_THAT(failure(under(""), both), HasSubstr("declares ignores_open_edges"));
}

TEST_F(Rules, OnlyTheUpdaterRevisesEstimatesAndOnlyToValidValues) {
  strings.update = [](riffle::Run& run) { run.set_selectivity(0, kUnknown); };
  EXPECT_THAT(failure(scripted("['T', 'T']", kPair), plugins),
              HasSubstr("selectivity of \"a\" as NaN"));
  strings.update = [](riffle::Run& run) { run.track_cost(0, -1); };
  EXPECT_THAT(failure(scripted("['T', 'T']", kPair), plugins), HasSubstr("cost of \"a\" as -1"));
  strings.update = [](riffle::Run& run) { run.track_feature_cost(0, 1); };
  EXPECT_THAT(failure(scripted("['T', 'T']", kPair), plugins), HasSubstr("there are 0 features"));
  strings.watch = [](riffle::Run& run) { run.set_selectivity(0, 0.5); };
  EXPECT_THAT(failure(scripted("['T', 'T']", kPair), plugins), HasSubstr("only the updater"));
}

TEST_F(Rules, AFileThatIsDeclaredTooLateToBeHashedEndsTheRun) {
  strings.watch = [](riffle::Run& run) { run.reads_file("weights.txt"); };
  EXPECT_THAT(failure(scripted("['T', 'T']", kPair), plugins), HasSubstr("too late"));
}

TEST_F(Rules, APluginWithAFlagOfANewerRiffleIsRefused) {
  const auto newer = describe<PuppetMonitor>("newer");
  newer->raw.flags = 1U << 30;
  EXPECT_THAT(refusal("", {newer}), HasSubstr("needs a newer Riffle"));
}

TEST_F(Rules, AShadowIsLoggedButNotHeard) {
  int heard = 0;
  strings.watch = [](riffle::Run& run) { run.signal(SignalKind::Changed, 1); };
  strings.update = [&](riffle::Run& run) { heard += run.signals().size(); };
  const std::string head =
      "[strategy]\nupdater = 'learner'\n"
      "monitors = ['watcher', { plugin = 'watcher', id = 'quiet', shadow = true }]\n";
  const Recording result = run(scripted("['T', 'T']", kPair, head), plugins);
  EXPECT_EQ(heard, 1);
  ASSERT_EQ(result.decisions_of("changed").size(), 2);
  EXPECT_EQ(result.decisions[1].plugin, "quiet");
}

TEST_F(Rules, CalibrationIsChargedAndYieldsToAStatedSelectivity) {
  const Recording result = run(
      "calibrate = 4\n" + scripted("['TFFFT', 'TTTFT']",
                                   "[filters]\nb = { selectivity = 0.1 }\n" + std::string(kPair)),
      plugins);
  EXPECT_THAT(result.items[3].filters(Purpose::Calibration), ElementsAre(0, 1));
  EXPECT_THAT(result.items[0].matches, ElementsAre(0));
  EXPECT_THAT(result.items[4].filters(Purpose::Calibration), IsEmpty());
  EXPECT_EQ(result.windows[0].cost_for[RIFFLE_FOR_CALIBRATION], 8);
  EXPECT_THAT(result.windows[0].selectivity, ElementsAre(0.25, 0.1));
}

TEST_F(Rules, OnlyAnOracleMayPeekAndPeekingIsFree) {
  strings.pick = [](riffle::Run& run) { return run.peek(1).outcome == Outcome::False ? 1 : 0; };
  EXPECT_THAT(failure(scripted("['T', 'F']", kPair), plugins), HasSubstr("riffle.oracle"));
  EXPECT_EQ(run(scripted("['T', 'F']", kPair, "strategy = { orderer = 'seer' }\n"), plugins)
                .items[0]
                .cost,
            1);
}

TEST_F(Rules, EachInstanceHasItsOwnRepeatableRandomStream) {
  const auto draws = [&](int seed) {
    std::vector<std::uint64_t> drawn;
    strings.watch = [&](riffle::Run& run) { drawn.push_back(run.random().bits()); };
    run(scripted(
            "['T', 'T']", kPair,
            "seed = " + std::to_string(seed) +
                "\nstrategy = { monitors = ['watcher', { plugin = 'watcher', id = 'twin' }] }\n"),
        plugins);
    return drawn;
  };
  EXPECT_EQ(draws(1), draws(1));
  EXPECT_NE(draws(1), draws(2));
  EXPECT_NE(draws(1)[0], draws(1)[1]);
}

constexpr const char* kRows = R"(
[workload]
plugin = "rows"
[features]
twice = { over = "x", cost = { column = "ms" } }
[filters]
low = { over = "twice", above = 1, cost = 1 }
high = { over = "twice", above = 5, cost = 2 }
[queries]
q = ["low", "high"]
)";

TEST_F(Rules, AFeatureIsComputedOnceAndChargedToTheFirstThatNeedsIt) {
  std::vector<double> still_costs;
  strings.pick = [&](riffle::Run& run) {
    if (run.item() == 2) still_costs.push_back(run.cost(1));
    return *run.ready().begin();
  };
  const Recording result = run(kPuppets + std::string(kRows), plugins);
  EXPECT_EQ(strings.features_computed, 3);
  EXPECT_EQ(result.items[0].evaluations[0].cost, 11);
  EXPECT_EQ(result.items[0].evaluations[1].cost, 2);
  EXPECT_THAT(result.items[1].errors, ElementsAre(0));
  EXPECT_THAT(result.items[2].matches, ElementsAre(0));
  // Item 2's own 30 is not known in advance: the estimate is the mean of 10 and 20.
  EXPECT_THAT(still_costs, ElementsAre(17, 2));
}

TEST_F(Rules, StrategiesSeeOnlyVisibleColumns) {
  std::vector<double> seen;
  strings.watch = [&](riffle::Run& run) {
    seen.push_back(run.field("x").read().number().value_or(-1));
  };
  EXPECT_THAT(refusal(kPuppets + std::string(kRows), plugins), HasSubstr("add visible = [\"x\"]"));
  run("visible = ['x']\n" + (kPuppets + std::string(kRows)), plugins);
  EXPECT_THAT(seen, ElementsAre(1, -1, 3));
}

TEST_F(Rules, AWorkloadMayChooseTheQueriesAndReportCosts) {
  strings.probe = [](riffle::Run& run) { return run.is_pending(0) ? 0 : kNone; };
  const Recording result =
      run(kPuppets + std::string("[workload]\nplugin = 'alternating'"), plugins);
  EXPECT_THAT(result.items[0].matches, ElementsAre(0));
  EXPECT_THAT(result.items[1].matches, ElementsAre(1));
  EXPECT_EQ(result.items[0].cost, 1);
  EXPECT_EQ(result.items[1].cost, 2);
}

}  // namespace
}  // namespace riffle::testing

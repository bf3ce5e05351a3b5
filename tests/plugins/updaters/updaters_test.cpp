// FilAda's updaters, driven by a monitor that says what it is told to.
#include <gmock/gmock.h>

#include <algorithm>
#include <optional>
#include <riffle/monitor.hpp>

#include "support/scripts.hpp"

namespace riffle::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

/// Raises one signal at each item from `at` to `until`.
class Say : public Monitor {
  void declare(Declaration& plugin) override {
    plugin.param("kind", kind_, "The SignalKind");
    plugin.param("filter", filter_, "Its filter");
    plugin.param("value", value_, "Its estimate");
    plugin.param("at", at_, "The first item");
    plugin.param("until", until_, "The last item");
  }
  void item_ends(Run& run) override {
    if (run.item() < at_ || run.item() > until_.value_or(at_)) return;
    run.signal(static_cast<SignalKind>(kind_), filter_, {.value = value_.value_or(kUnknown)});
  }

  int kind_ = 0;
  int filter_ = kNone;
  std::optional<double> value_;
  int at_ = 0;
  std::optional<int> until_;
};

std::string say(SignalKind kind, const std::string& more) {
  static int count = 0;
  return "{ plugin = 'say', id = 'say" + std::to_string(++count) +
         "', kind = " + std::to_string(static_cast<int>(kind)) + ", " + more + " },";
}

Recording play(const std::string& stream, const std::string& signals, const std::string& updater) {
  return run(stream + strategy(signals, updater), {describe<Say>("say")});
}

/// Each revision's filter and value.
std::vector<std::pair<int, double>> estimates(const Recording& recording) {
  std::vector<std::pair<int, double>> revisions;
  for (const RecordedDecision& decision : recording.decisions_of("selectivity")) {
    revisions.emplace_back(decision.filter, decision.evidence.value);
  }
  return revisions;
}

Items probed_at(const Recording& recording, int filter) {
  Items items;
  for (const RecordedItem& item : recording.items) {
    if (std::ranges::count(item.filters(Purpose::Probe), filter) > 0) items.push_back(item.index);
  }
  return items;
}

/// The false filter a answers everything, so that b, c and d are seen only on purpose.
std::string hidden_filters(int items) {
  return scripted({"F", "T", "TF", "F"}, items, R"(
[filters]
a = { selectivity = 0.2 }
b = { selectivity = 0.8 }
c = { selectivity = 0.4 }
d = { selectivity = 0.2 }
[queries]
q1 = ["a", "b"]
q2 = ["a", "c"]
q3 = ["a", "c", "d"])");
}

/// a is false and guards b; c always errs; d is in no query; e is true and guards f.
std::string awkward_filters(int items) {
  return scripted({"F", "T", "E", "T", "T", "F"}, items, R"(
[filters]
b = { after = ["a"] }
e = { cost = 100 }
f = { after = ["e"] }
[queries]
q1 = ["b"]
q2 = ["c"]
q3 = ["a", "f"])");
}

// ---- frozen and oracle

TEST(Frozen, IgnoresEverySignal) {
  const auto recording = play(hidden_filters(300),
                              say(SignalKind::AllChanged, "at = 210") +
                                  say(SignalKind::Changed, "filter = 1, value = 0.0, at = 220") +
                                  say(SignalKind::Suspect, "filter = 2, at = 0, until = 300"),
                              "plugin = 'frozen'");
  EXPECT_THAT(recording.windows.back().selectivity, ElementsAre(0.2, 0.8, 0.4, 0.2));
  EXPECT_EQ(recording.mean_cost(), 1);
}

TEST(Oracle, FollowsTheTruthWithoutBeingTold) {
  const auto recording =
      run("window = 20\n[workload]\nplugin = 'synthetic'\nitems = 120\nselectivity = [0.1, 0.1]\n"
          "changed = 1.0\ntold = false" +
          strategy("", "plugin = 'oracle'"));
  EXPECT_THAT(recording.windows.front().selectivity, Each(DoubleNear(0.1, 1e-9)));
  EXPECT_THAT(recording.windows.back().selectivity, Each(DoubleNear(0.6, 1e-9)));
}

TEST(Oracle, RefusesAWorkloadWithoutTruth) {
  EXPECT_THAT(refusal(hidden_filters(1) + strategy("", "plugin = 'oracle'")),
              HasSubstr("true selectivities"));
}

// ---- resample and exhaustive

class Sampling : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string updater(const std::string& more = "") {
    return "plugin = '" + GetParam() + "'" + more;
  }
};

TEST_P(Sampling, AdoptsEachFilterAtItsThirtiethNewOutcome) {
  const auto recording =
      play(hidden_filters(200), say(SignalKind::AllChanged, "at = 9"), updater());
  const auto revisions = recording.decisions_of("selectivity");
  ASSERT_EQ(revisions.size(), 4);
  for (const RecordedDecision& revision : revisions) {
    std::vector<bool> outcomes;
    for (std::int64_t item = 10; item <= revision.item; ++item) {
      for (const Evaluation& evaluation : recording.items[item].evaluations) {
        if (evaluation.filter == revision.filter) outcomes.push_back(evaluation.passed());
      }
    }
    EXPECT_EQ(outcomes.size(), 30);
    EXPECT_DOUBLE_EQ(revision.evidence.value, std::ranges::count(outcomes, true) / 30.0);
  }
  EXPECT_THAT(items_of(recording, "update-start"), ElementsAre(9));
  EXPECT_THAT(items_of(recording, "update-end"), ElementsAre(revisions.back().item));
  EXPECT_EQ(recording.mean_cost(revisions.back().item + 1), 1);
}

TEST_P(Sampling, UpdatesOnlyTheFilterThatChanged) {
  const auto recording = play(
      hidden_filters(50), say(SignalKind::Changed, "filter = 2, value = 0.9, at = 9"), updater());
  EXPECT_THAT(estimates(recording), ElementsAre(Pair(2, 0.5)));
  EXPECT_THAT(items_of(recording, "update-end"), ElementsAre(39));
}

TEST_P(Sampling, TakesThreeSuspicionsInARowForAChange) {
  const std::string signals = say(SignalKind::Suspect, "filter = 1, at = 0, until = 1") +
                              say(SignalKind::Cleared, "filter = 1, at = 2") +
                              say(SignalKind::Suspect, "filter = 1, at = 3, until = 5");
  const auto recording = play(hidden_filters(50), signals, updater());
  EXPECT_THAT(items_of(recording, "update-start"), ElementsAre(5));
  EXPECT_THAT(estimates(recording), ElementsAre(Pair(1, 1)));
  EXPECT_THAT(estimates(play(hidden_filters(50), signals, updater(", suspicions = 0"))), IsEmpty());
}

TEST_P(Sampling, KeepsAChangeThatComesDuringAnUpdateForTheNext) {
  const auto recording = play(hidden_filters(80),
                              say(SignalKind::Changed, "filter = 1, at = 0, until = 20") +
                                  say(SignalKind::Changed, "filter = 2, at = 5"),
                              updater());
  EXPECT_THAT(items_of(recording, "update-end"), ElementsAre(30, 61));
  EXPECT_THAT(estimates(recording), ElementsAre(Pair(1, 1), Pair(2, 0.5)));
}

TEST_P(Sampling, EndsDespiteFiltersThatGiveNoSample) {
  const auto recording =
      play(awkward_filters(200), say(SignalKind::AllChanged, "at = 0"), updater(", patience = 60"));
  EXPECT_THAT(estimates(recording), UnorderedElementsAre(Pair(0, 0), Pair(4, 1), Pair(5, 0)));
  EXPECT_EQ(items_of(recording, "update-end").size(), 1);
  std::vector<int> given_up;
  for (const auto& decision : recording.decisions_of("too-few-samples")) {
    given_up.push_back(decision.filter);
  }
  EXPECT_THAT(given_up, ElementsAre(1, 2));
  EXPECT_THAT(probed_at(recording, 3), IsEmpty());
}

TEST_P(Sampling, ReachesAFilterBehindACostlyGuard) {
  const auto recording =
      play(awkward_filters(40), say(SignalKind::Changed, "filter = 5, at = 0"), updater());
  EXPECT_THAT(estimates(recording), ElementsAre(Pair(5, 0)));
  EXPECT_THAT(items_of(recording, "update-end"), ElementsAre(30));
}

TEST_P(Sampling, EndsUnderConstantAlarms) {
  const auto recording =
      play(hidden_filters(300), say(SignalKind::AllChanged, "at = 0, until = 300"), updater());
  EXPECT_GE(items_of(recording, "update-end").size(), 2);
}

INSTANTIATE_TEST_SUITE_P(Updaters, Sampling, ::testing::Values("resample", "exhaustive"));

TEST(Resample, DrawsByTheSamplesStillMissingAndNeverProbes) {
  // Each item takes one of two false filters. With weights of 2 and 2, and then 1 and 2, an update
  // starts with the same filter twice with probability 1/3.
  const auto recording =
      play(scripted({"F", "F"}, 10000, "[queries]\nq = ['a', 'b']"),
           "{ plugin = 'periodic', every = 5 }", "plugin = 'resample', samples = 2");
  double repeats = 0;
  for (int item = 5; item < 10000; item += 5) {
    repeats += recording.items[item].filters() == recording.items[item + 1].filters() ? 1 : 0;
  }
  EXPECT_NEAR(repeats / 1999, 1.0 / 3, 0.04);
  EXPECT_EQ(recording.mean_cost(), 1);
  EXPECT_EQ(items_of(recording, "update-end").size(), 1999);
}

TEST(Resample, LeavesUpdatedFiltersToTheOrdererOrToChance) {
  const std::string signal = say(SignalKind::Changed, "filter = 1, at = 0");
  const auto ordered = play(hidden_filters(31), signal, "plugin = 'resample'");
  EXPECT_THAT(ordered.items[1].choosers, ElementsAre("resample", "edge-greedy"));
  EXPECT_EQ(ordered.mean_cost(1), 2);
  const auto random =
      play(hidden_filters(31), signal, "plugin = 'resample', updated_order = 'random'");
  EXPECT_THAT(random.items[1].choosers, Each("resample"));
  EXPECT_GT(random.mean_cost(1), 2);
}

TEST(Exhaustive, EvaluatesEveryFilterOnThirtyItems) {
  const auto recording =
      play(hidden_filters(50), say(SignalKind::AllChanged, "at = 9"), "plugin = 'exhaustive'");
  EXPECT_EQ(recording.mean_cost(10, 40), 4);
  EXPECT_EQ(recording.mean_cost(40), 1);
}

// ---- influence

/// How often b, c and d are probed while every filter counts as rarely seen.
std::vector<double> probe_rates(const std::string& stream, const std::string& more) {
  const auto recording = play(stream, "", "plugin = 'influence', window = 1" + more);
  std::vector<double> rates;
  for (const int filter : {1, 2, 3}) {
    rates.push_back(static_cast<double>(probed_at(recording, filter).size()) /
                    static_cast<double>(recording.items.size()));
  }
  return rates;
}

auto about(double rate) { return DoubleNear(rate, 0.02); }

TEST(Influence, ProbesByEquations5And6) {
  // (E^T, E^F) is (3, 7), (1, 2), (2, 5) and (1, 3), so the influences are 1, 1.2, 1.4 and 0.4.
  const std::string stream = hidden_filters(8000);
  EXPECT_THAT(probe_rates(stream, ""), ElementsAre(about(0.3), about(0.35), about(0.1)));
  EXPECT_THAT(probe_rates(stream, ", budget = 3.0"),
              ElementsAre(about(0.9), 7999 / 8000.0, about(0.3)));
  // With E^T alone they are 0.6, 0.8, 0.8 and 0.2.
  EXPECT_THAT(probe_rates(stream, ", w1 = 1.0"),
              ElementsAre(about(1 / 3.0), about(1 / 3.0), about(1 / 12.0)));
}

TEST(Influence, ProbesEvenlyWhenNothingHasInfluence) {
  const std::string stream = scripted({"F", "F", "F", "F"}, 8000, R"(
[filters]
a = { selectivity = 0.0 }
b = { selectivity = 0.0 }
c = { selectivity = 0.0 }
[queries]
q = ["a", "b", "c"])");
  EXPECT_THAT(probe_rates(stream, ""), ElementsAre(about(1 / 3.0), about(1 / 3.0), 0));
  EXPECT_THAT(probe_rates(stream, ", no_influence = 'never'"), Each(0));
}

TEST(Influence, ProbesOnlyRarelySeenFiltersOnceTheWindowIsFull) {
  const auto recording = play(hidden_filters(400), "", "plugin = 'influence', budget = 100.0");
  const Items probes = probed_at(recording, 1);
  ASSERT_EQ(probes.size(), 30);
  EXPECT_EQ(probes.front(), 200);
  EXPECT_EQ(probes.back(), 229);
}

TEST(Influence, ProbesASuspectFirstUntilItIsCleared) {
  const std::string signals = say(SignalKind::Suspect, "filter = 3, at = 12") +
                              say(SignalKind::Cleared, "filter = 3, at = 15");
  const std::string updater = "plugin = 'influence', window = 10, budget = ";
  EXPECT_THAT(probed_at(play(hidden_filters(40), signals, updater + "0.0"), 3),
              ElementsAre(13, 14, 15));
  EXPECT_THAT(
      play(hidden_filters(40), signals, updater + "100.0").items[13].filters(Purpose::Probe),
      ElementsAre(3, 1, 2));
}

TEST(Influence, LetsASuspicionLapseAfterAWindow) {
  const auto recording = play(hidden_filters(40), say(SignalKind::Suspect, "filter = 3, at = 12"),
                              "plugin = 'influence', window = 3, budget = 0.0");
  EXPECT_THAT(probed_at(recording, 3), ElementsAre(13, 14, 15));
}

TEST(Influence, AdoptsTheSignalsEstimateOrElseTheWindows) {
  const std::string updater = "plugin = 'influence', window = 40, budget = 0.0";
  const auto recording = play(hidden_filters(100),
                              say(SignalKind::Changed, "filter = 1, value = 0.7, at = 45") +
                                  say(SignalKind::Changed, "filter = 0, at = 46") +
                                  say(SignalKind::Changed, "filter = 2, at = 50"),
                              updater);
  EXPECT_THAT(estimates(recording), ElementsAre(Pair(1, 0.7), Pair(0, 0), Pair(2, 0.5)));
  EXPECT_THAT(items_of(recording, "selectivity"), ElementsAre(45, 46, 80));
}

TEST(Influence, AdoptsEachFilterOnceItIsSeenEnoughAfterAllChanged) {
  const auto recording = play(hidden_filters(100), say(SignalKind::AllChanged, "at = 45"),
                              "plugin = 'influence', window = 40, budget = 100.0");
  EXPECT_THAT(estimates(recording), ElementsAre(Pair(0, 0), Pair(1, 1), Pair(2, 0.5), Pair(3, 0)));
  EXPECT_THAT(items_of(recording, "selectivity"), ElementsAre(45, 69, 69, 69));
}

// ---- Together

TEST(EveryPair, SurvivesGuardsErrorsAndUnusedFilters) {
  for (const std::string monitor : {"pca", "rv", "cost-burst", "periodic", "wilson", "post-exam"}) {
    for (const std::string updater : {"frozen", "resample", "exhaustive", "influence"}) {
      const auto recording =
          run("window = 40\n" + awkward_filters(700) +
              strategy("{ plugin = '" + monitor + "' }", "plugin = '" + updater + "'"));
      EXPECT_EQ(items_of(recording, "update-start").size(),
                items_of(recording, "update-end").size())
          << monitor << " " << updater;
      EXPECT_THAT(probed_at(recording, 3), IsEmpty()) << monitor << " " << updater;
    }
  }
}

}  // namespace
}  // namespace riffle::testing

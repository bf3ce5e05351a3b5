// The parts of change-odds against closed forms, and the whole against the rate that it promises.
#include <gmock/gmock.h>

#include <cmath>
#include <monitors/change-odds/baseline.hpp>
#include <monitors/change-odds/budget.hpp>
#include <monitors/change-odds/odds.hpp>
#include <monitors/change-odds/repeats.hpp>
#include <riffle/random.hpp>

#include "support/scripts.hpp"

namespace riffle::change_odds {
namespace {

using ::testing::HasSubstr;

/// Each outcome repeats the last with the chance `pull`, and is otherwise drawn afresh.
std::string chain(Random& random, int items, double s, double pull = 0) {
  std::string script;
  while (std::ssize(script) < items) {
    const bool repeats = !script.empty() && random.chance(pull);
    script += repeats ? script.back() : "FT"[random.chance(s) ? 1 : 0];
  }
  return script;
}

/// With every filter evaluated at every item.
std::vector<testing::RecordedDecision> alarms_on(const std::vector<std::string>& scripts,
                                                 const std::string& false_alarms,
                                                 const std::string& rest = "") {
  const std::string monitor = "{ plugin = 'change-odds', false_alarms = " + false_alarms + " }";
  return testing::run_scripts("orderer = 'all', monitors = [" + monitor + "]", scripts,
                              scripts[0].size(), rest)
      .decisions_of("changed");
}

TEST(ChangeOdds, SumsTheLikelihoodRatiosOfEveryChangePoint) {
  const std::string script = "FFTFFFTTFTTTTFTT";
  const double former = 0.2;
  const double kept = 0.9;
  const double stake = 1e-3;
  const Prior prior(former);
  Odds odds;
  for (const char outcome : script) {
    odds.update(kept, stake, prior,
                outcome == 'T' ? Ratio{0, 1 / former} : Ratio{1 / (1 - former), -1 / (1 - former)});
  }

  double total = 0;
  double moment = 0;
  for (std::size_t change = 0; change < script.size(); ++change) {
    const std::string since = script.substr(change);
    const auto passes = std::ranges::count(since, 'T');
    for (int point = 0; point < kPoints; ++point) {
      const double s = kSelectivities[point];
      const double term = stake * prior.chance()[point] * std::pow(kept, since.size() - 1) *
                          std::pow(s / former, passes) *
                          std::pow((1 - s) / (1 - former), std::ssize(since) - passes);
      total += term;
      moment += term * s;
    }
  }
  EXPECT_NEAR(odds.total() / total, 1, 1e-5);
  EXPECT_NEAR(odds.mean(), moment / total, 1e-5);
}

TEST(ChangeOdds, ForecastsAnUnchangedFilterByAMixtureOfBetas) {
  const double start = 0.3;
  const auto log_beta = [](double a, double b) {
    return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
  };
  const auto evidence = [&](int passes, int failures) {
    double total = 0;
    for (const double worth : kWorth) {
      const double a = worth * start + 0.5;
      const double b = worth * (1 - start) + 0.5;
      total += std::exp(log_beta(a + passes, b + failures) - log_beta(a, b));
    }
    return total;
  };
  Baseline baseline(start, kWorth.back());
  ByTrust votes{};
  Random random(1);
  int passes = 0;
  int failures = 0;
  for (const char outcome : chain(random, 300, 0.4)) {
    ASSERT_NEAR(baseline.observe(outcome == 'T', 1, votes),
                evidence(passes + 1, failures) / evidence(passes, failures), 1e-7);
    ++(outcome == 'T' ? passes : failures);
  }
}

TEST(ChangeOdds, DistrustsAStartingSelectivityWhenTheOthersWereWrong) {
  ByTrust votes{};
  for (int filter = 0; filter < 50; ++filter) {
    Baseline wrong(0.1, kWorth.back());
    for (int item = 0; item < 100; ++item) wrong.observe(true, 1, votes);
  }
  EXPECT_NEAR(Baseline(0.1, kWorth.back()).observe(true, 1, votes), 0.5, 0.03);
}

TEST(ChangeOdds, LearnsAMoveOnlyForFiltersOfLikeSelectivityAndKeepsRoomForOthers) {
  Priors priors;
  const Priors vague;
  Grid to{};
  to[20] = 1;
  for (int alarm = 0; alarm < 100; ++alarm) priors.learn(0.4, to);
  EXPECT_NEAR(priors.from(0.4).chance()[20], 0.8, 0.02);
  EXPECT_NEAR(priors.from(0.4 + 2.0 / kPoints).chance()[22], 0.8, 0.02);
  EXPECT_NEAR(priors.from(0.4).chance()[0] / vague.from(0.4).chance()[0], 0.2, 1e-3);
  EXPECT_NEAR(sum(priors.from(0.6).chance()), 1, 1e-5);
  EXPECT_EQ(priors.from(0.9).chance(), vague.from(0.9).chance());
}

TEST(ChangeOdds, SpendsItsIncomeAndNoMoreWhetherItemsAreObservedOftenOrRarely) {
  for (const int gap : {1, 7, 400}) {
    Budget budget(1e-3);
    double spent = 0;
    for (int item = 1; item <= 20'000; ++item) {
      budget.next_item();
      if (item % gap == 0) spent += 0.5 * budget.stake(gap, 0.5);
      ASSERT_LE(spent, 1e-3 * item);
    }
    EXPECT_GT(spent, 19) << gap;
  }
}

/// Stakes on one filter at every item, with an alarm every so many, and returns the mean stake.
double mean_stake(Budget& budget, int items, int alarm_every = 0) {
  double spent = 0;
  for (int item = 1; item <= items; ++item) {
    budget.next_item();
    spent += budget.stake(1, 1);
    if (alarm_every > 0 && item % alarm_every == 0) budget.count_alarm();
  }
  return spent / items;
}

TEST(ChangeOdds, BorrowsInASpellOfAlarmsAndRepaysAfterIt) {
  Budget budget(1e-3);
  const double during = mean_stake(budget, 1000, 50);
  EXPECT_GT(during, 1.8e-3);
  const double after = mean_stake(budget, 29'000);
  EXPECT_NEAR(1000 * during + 29'000 * after, 30, 0.1);
}

TEST(ChangeOdds, OwesAtMostItsLimitAndNeverStopsStaking) {
  Budget budget(1e-3);
  EXPECT_NEAR(100'000 * mean_stake(budget, 100'000, 10), 103, 0.1);
  for (int item = 0; item < 5000; ++item) ASSERT_GT(mean_stake(budget, 1), 1e-4);
}

TEST(ChangeOdds, BorrowsNothingForAlarmsAtTheRateAskedFor) {
  for (const int every : {10, 500, 10'000}) {
    Budget budget(1.0 / every);
    EXPECT_LE(mean_stake(budget, 30'000, every), 1.0 / every);
  }
}

TEST(ChangeOdds, TakesBackNoWinningsOfARealChange) {
  for (const double income : {1e-4, 1e-2}) {
    Budget budget(income);
    budget.refund(1, 0.9);
    EXPECT_DOUBLE_EQ(budget.stake(1, 1), std::min(200 * income, 0.1));
  }
}

TEST(ChangeOdds, MeasuresRepeatsAndTakesNoChangeOfSelectivityForThem) {
  const auto pull_of = [](const std::string& script) {
    Streaks of_all;
    Repeats repeats;
    for (const char outcome : script) repeats.observe(outcome == 'T', of_all);
    return repeats.pull(of_all);
  };
  Random random(2);
  EXPECT_NEAR(pull_of(chain(random, 50'000, 0.2, 0.7)), 0.7, 0.04);
  const std::string low = chain(random, 10'000, 0.1);
  EXPECT_NEAR(pull_of(low + chain(random, 10'000, 0.9)), 0, 0.04);
}

struct StableStream {
  const char* name;
  double selectivity;
  double pull;
  const char* filters;

  friend void PrintTo(const StableStream& stream, std::ostream* out) { *out << stream.name; }
};

class ChangeOddsRate : public ::testing::TestWithParam<StableStream> {};
INSTANTIATE_TEST_SUITE_P(
    Each, ChangeOddsRate,
    ::testing::Values(StableStream{"even", 0.5, 0, ""}, StableStream{"rare", 0.05, 0, ""},
                      StableStream{"repeating", 0.1, 0.6, ""},
                      StableStream{"misstated", 0.3, 0,
                                   "[filters]\na = { selectivity = 0.0 }\nb = { selectivity = 0.25 "
                                   "}\nc = { selectivity = 0.9 }\nd = { selectivity = 0.3 }"}));

TEST_P(ChangeOddsRate, IsAboutWhatWasAskedFor) {
  Random random(3);
  std::vector<std::string> scripts(5);
  for (std::string& script : scripts) {
    script = chain(random, 16'000, GetParam().selectivity, GetParam().pull);
  }
  const auto raised = std::ssize(alarms_on(scripts, "5", GetParam().filters));
  EXPECT_LE(raised, 120) << "of 80";
  EXPECT_GE(raised, 40) << "of 80";
}

TEST(ChangeOdds, NamesTheFilterAndItsNewSelectivitySoonAfterARiseAndAFall) {
  Random random(4);
  std::string moving;
  for (const double s : {0.2, 0.7, 0.2}) moving += chain(random, 1000, s);
  const auto raised = alarms_on({chain(random, 3000, 0.5), moving}, "0.01");
  ASSERT_EQ(raised.size(), 2);
  for (const int change : {0, 1}) {
    EXPECT_EQ(raised[change].filter, 1);
    EXPECT_NEAR(raised[change].item, 1000 * change + 1030, 30);
    EXPECT_NEAR(raised[change].evidence.value, change == 0 ? 0.7 : 0.2, 0.2);
  }
}

TEST(ChangeOdds, FindsAnEarlyChangeSoonerFromAStartingSelectivity) {
  const std::vector<std::string> scripts{std::string(10, 'F') + std::string(200, 'T')};
  const auto told = alarms_on(scripts, "2", "[filters]\na = { selectivity = 0.01 }");
  const auto untold = alarms_on(scripts, "2");
  ASSERT_EQ(told.size(), 1);
  ASSERT_EQ(untold.size(), 1);
  EXPECT_LT(told[0].item, untold[0].item);
}

TEST(ChangeOdds, IsSilentOnAConstantStreamAndTakesNoErrorForAnOutcome) {
  for (const std::string& script : {std::string(5000, 'T'), std::string(5000, 'F'),
                                    std::string(500, 'T') + std::string(500, 'E')}) {
    EXPECT_TRUE(alarms_on({script}, "2").empty()) << script.back();
  }
}

TEST(ChangeOdds, WatchesAGuardedFilterOnlyWhereItsGuardPasses) {
  // Where the guard fails, b changes at item 1000; where it passes, at item 2000.
  Random random(5);
  const std::string guard = chain(random, 3000, 0.5);
  std::string guarded;
  for (int item = 0; item < 3000; ++item) {
    guarded += chain(random, 1, item < (guard[item] == 'T' ? 2000 : 1000) ? 0.1 : 0.9);
  }
  const auto raised = alarms_on({guard, guarded}, "0.01", "[filters]\nb = { after = ['a'] }");
  ASSERT_EQ(raised.size(), 1);
  EXPECT_EQ(raised[0].filter, 1);
  EXPECT_NEAR(raised[0].item, 2020, 20);
}

TEST(ChangeOdds, SpendsNothingOnAFilterThatGivesNoOutcome) {
  Random random(6);
  const std::string stable = chain(random, 4000, 0.3);
  const auto items_beside = [&](std::vector<std::string> scripts, const std::string& rest) {
    scripts.insert(scripts.begin(), stable);
    testing::Items items;
    for (const auto& alarm : alarms_on(scripts, "10", rest)) items.push_back(alarm.item);
    return items;
  };
  const testing::Items alone = items_beside({}, "");
  ASSERT_GT(alone.size(), 20);
  EXPECT_EQ(items_beside({std::string(4000, 'E'), stable}, "[filters]\nc = { after = ['b'] }"),
            alone);
}

TEST(ChangeOdds, RefusesARateThatItCannotKeep) {
  for (const std::string rate : {"0", "-1", "1001", "nan", "inf", "'few'"}) {
    EXPECT_THAT(testing::refusal(
                    testing::one_filter("TF", 10, "0.5") +
                    testing::strategy("{ plugin = 'change-odds', false_alarms = " + rate + " }")),
                HasSubstr("false_alarms"))
        << rate;
  }
}

}  // namespace
}  // namespace riffle::change_odds

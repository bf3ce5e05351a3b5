// The drift detectors, against their textbook forms and the faults that such code is known for.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <riffle/random.hpp>

#include "support/scripts.hpp"

namespace riffle::testing {
namespace {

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

// Zebra's curves and searches, apart from any run.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <riffle/random.hpp>
#include <shedders/zebra/search.hpp>

namespace riffle::zebra {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::Pointwise;

TEST(Curve, FollowsEquations9And10) {
  // By descending score: + + - + - + - -
  const Validation scores{{8, 7, 5, 3}, {6, 4, 2, 1}};
  const Curve curve = scores.curve(0.5, 4);
  EXPECT_THAT(curve.threshold, ElementsAre(INFINITY, 8, 7, 5, 3));
  EXPECT_THAT(curve.reduction, ElementsAre(1, 7 / 8.0, 6 / 8.0, 4 / 8.0, 2 / 8.0));

  const Validation thrice_the_negatives{{8, 7, 5, 3}, {6, 6, 6, 4, 4, 4, 2, 2, 2, 1, 1, 1}};
  EXPECT_THAT(scores.curve(0.25, 4).reduction,
              ElementsAre(1, 15 / 16.0, 14 / 16.0, 10 / 16.0, 6 / 16.0));
  EXPECT_THAT(thrice_the_negatives.curve(0.25, 4).reduction,
              Pointwise(DoubleEq(), scores.curve(0.25, 4).reduction));
}

TEST(Search, PrefersSomeSamplingInThePapersTable5) {
  Curve curve{{}, std::vector<double>(101, 0.0)};
  std::fill_n(curve.reduction.begin(), 75, 0.61);
  std::fill_n(curve.reduction.begin(), 71, 0.63);
  const Plan plan = exhaustive_search({&curve, 1}, {1000, 0.96 * 390 + 0.1, 1, {0}});
  EXPECT_DOUBLE_EQ(plan.sample_rate, 0.96);
  EXPECT_DOUBLE_EQ(plan.accuracy, 0.7104);
}

TEST(Search, OnlyTheExhaustiveOneCountsTheClassifiersTime) {
  const Curve curve{{}, {1, 0.9, 0.5}};
  const Budget budget{100, 60, 1, {0.5}};
  EXPECT_EQ(exhaustive_search({&curve, 1}, budget).accuracy, 0.5);
  EXPECT_EQ(advanced_search({&curve, 1}, budget, 0).accuracy, 1);
}

TEST(Search, AdvancedFindsTheExhaustiveOptimumOnRandomCurves) {
  Random random(7);
  int bounded_is_worse = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const int steps = trial % 10 == 0 ? 100 : random.between(1, 40);
    std::vector<Curve> curves(3);
    for (Curve& curve : curves) {
      const double bend = std::exp(random.normal());
      for (int i = 0; i <= steps; ++i)
        curve.reduction.push_back(i == 0 ? 1 : std::pow(random.uniform(), bend));
      std::ranges::sort(curve.reduction, std::greater());
    }
    const Budget budget{random.uniform(100, 5000), 60, random.uniform(0.02, 0.5), {0, 0, 0}};
    const double optimum = exhaustive_search(curves, budget).accuracy;
    const Plan plan = advanced_search(curves, budget, 0);
    EXPECT_NEAR(plan.accuracy, optimum, 1e-12);
    const double kept = 1 - curves[plan.classifier].reduction[plan.accuracy_step];
    EXPECT_LE(plan.sample_rate * kept * budget.items * budget.udf_time, budget.time + 1e-9);
    bounded_is_worse += advanced_search(curves, budget, 0.9).accuracy < optimum ? 1 : 0;
  }
  EXPECT_GT(bounded_is_worse, 0);
}

}  // namespace
}  // namespace riffle::zebra

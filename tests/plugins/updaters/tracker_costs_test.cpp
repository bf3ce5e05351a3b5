// The parts from which the tracker prices what is not stated.
#include <gmock/gmock.h>

#include <updaters/tracker/level.hpp>
#include <updaters/tracker/reach.hpp>
#include <updaters/tracker/running_cost.hpp>
#include <updaters/tracker/unknown_cost.hpp>

namespace riffle::testing {
namespace {

TEST(RunningCost, ForgetsAColdStartAndShrugsOffAPause) {
  tracker::RunningCost cost;
  cost.add(1000, true, 0, 100);
  EXPECT_EQ(cost.estimate(5'000, 100), 1000);
  for (int call = 0; call < 40; ++call) cost.add(call == 35 ? 1000 : 1, true, 0, 100);
  EXPECT_NEAR(cost.estimate(0, 100), 1, 0.15);
  for (int call = 0; call < 150; ++call) cost.add(20, true, 0, 100);
  EXPECT_NEAR(cost.estimate(0, 100), 20, 1);
}

TEST(RunningCost, CountsOutliersThatRecur) {
  for (const bool timed : {false, true}) {
    tracker::RunningCost cost;
    for (int call = 0; call < 3000; ++call) cost.add(call % 100 == 5 ? 1001 : 1, timed, 0, 100);
    EXPECT_NEAR(cost.mean(), 11, 0.5);
  }
}

TEST(RunningCost, TriesAgainAfterABurstButBelievesARiseThatLasts) {
  tracker::RunningCost cost;
  double spent = 0;
  const auto pay = [&](int times, double each) {
    for (int call = 0; call < times; ++call) cost.add(each, false, spent += each, 100);
  };
  pay(200, 1);
  pay(3, 100);
  EXPECT_EQ(cost.estimate(spent + 400, 100), 100);
  EXPECT_EQ(cost.estimate(spent + 500, 100), 1);
  pay(1, 1);
  EXPECT_LT(cost.estimate(spent, 100), 2);
  pay(50, 100);
  EXPECT_GT(cost.estimate(spent + 10'000, 100), 40);
}

TEST(Level, MovesOnlyWhenSeveralCostsAgree) {
  tracker::Level level(10);
  for (int payment = 0; payment < 20; ++payment) level.witness(0, 16, 0.01);
  for (const int cost : {1, 2}) level.witness(cost, 16, 0.01);
  EXPECT_EQ(level.value(), 1);
  level.witness(3, 81, 0.01);
  EXPECT_NEAR(level.value(), 2, 1e-9);  // A quarter of the way to the least of them.
}

TEST(Level, StaysWhereCostsDisagreeOrAreOnlyNoisy) {
  tracker::Level level(10);
  for (int cost = 0; cost < 10; ++cost) level.witness(cost, cost % 2 == 0 ? 16 : 0.1, 0.01);
  for (int cost = 0; cost < 10; ++cost) level.witness(cost, 2, 1);
  EXPECT_EQ(level.value(), 1);
}

TEST(UnknownCost, IsWorthTryingAtLessTheMoreAFindWouldBeUsed) {
  tracker::UnknownCost unknown;
  unknown.assign({1, 10, 100});
  EXPECT_GT(unknown.worth_trying_at(0), 37);  // It may be dearer than any that is known.
  EXPECT_LT(unknown.worth_trying_at(10), unknown.worth_trying_at(0));
  EXPECT_LT(unknown.worth_trying_at(1e6), 1);  // It may be cheaper, too.
  EXPECT_GT(unknown.worth_trying_at(1e6), 0);
}

TEST(Reach, GivesTheShareOfItemsThatGoFurther) {
  tracker::Reach reach;
  EXPECT_EQ(reach.beyond(5), 1);
  for (int item = 0; item < 1000; ++item) reach.add_item(item % 4 == 0 ? 3 : 1);
  EXPECT_EQ(reach.beyond(0), 1);
  EXPECT_NEAR(reach.beyond(1), 0.25, 0.001);
  EXPECT_NEAR(reach.beyond(3), 0, 0.001);
}

}  // namespace
}  // namespace riffle::testing

#include <gmock/gmock.h>

#include <gates/learned/outlook.hpp>

namespace riffle::learned {
namespace {

TEST(Outlook, GivesTheChanceAndCostOfEveryKindOfGroup) {
  const std::vector<double> chances{0.5, 0.2, 0.9};
  const std::vector<double> prices{1, 1, 1};
  const auto of_three = [&](int need) {
    const std::vector<Term> terms{{kNone, need, 3, 4}, {0, 1, 0, 1}, {1, 1, 0, 1}, {2, 0, 0, 1}};
    Outlook outlook;
    outlook.assess(terms, chances, prices);
    EXPECT_NEAR(outlook.reach(1) + outlook.reach(2) + outlook.reach(3), outlook.cost(), 1e-12);
    return std::pair(outlook.chance(), outlook.cost());
  };
  const auto is = [](double chance, double cost) {
    return ::testing::Pair(::testing::DoubleNear(chance, 1e-12),
                           ::testing::DoubleNear(cost, 1e-12));
  };
  // The parts hold with the chances 0.5, 0.2 and 0.1.
  EXPECT_THAT(of_three(3), is(0.01, 1 + 0.1 + 0.02));
  EXPECT_THAT(of_three(1), is(1 - 0.36, 1 + 0.5 + 0.4));
  EXPECT_THAT(of_three(2), is(0.1 + 0.5 * 0.1, 2 + 0.5));
}

}  // namespace
}  // namespace riffle::learned

// What monitors share: intervals, order vectors and the window of outcomes.
#include <gmock/gmock.h>

#include <common/order_vector.hpp>
#include <common/outcome_window.hpp>
#include <common/proportion.hpp>
#include <riffle/monitor.hpp>

#include "support/scripts.hpp"

namespace riffle::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;

TEST(Intervals, MatchValuesWorkedByHand) {
  const auto near = [](double value) { return DoubleNear(value, 1e-4); };
  const auto ends = [](common::Interval interval) {
    return std::vector{interval.low, interval.high};
  };
  EXPECT_THAT(ends(common::wilson_interval({81, 263}, 1.96)),
              ElementsAre(near(0.2553), near(0.3662)));
  EXPECT_THAT(ends(common::wilson_interval({0, 20}, 1.96)), ElementsAre(0, near(0.1611)));
  EXPECT_THAT(ends(common::wilson_interval({1, 29}, 1.96)),
              ElementsAre(near(0.0061), near(0.1718)));
  EXPECT_THAT(ends(common::normal_interval({50, 100}, 1.96)),
              ElementsAre(near(0.402), near(0.598)));
  EXPECT_THAT(ends(common::wilson_interval({}, 1.96)), ElementsAre(0, 1));
}

TEST(Intervals, ContainARateOfZeroOrOne) {
  for (int n = 1; n <= 500; ++n) {
    EXPECT_TRUE(common::wilson_interval({0, n}, 1.96).contains(0)) << n;
    EXPECT_TRUE(common::wilson_interval({n, n}, 1.96).contains(1)) << n;
  }
}

/// Logs what the helpers make of each item.
class Spy : public Monitor {
  void declare(Declaration& plugin) override { window_.declare(plugin); }
  void start(Run& run) override { window_.start(run); }
  void item_ends(Run& run) override {
    const std::vector orders{common::OrderVector::of(run)};
    for (const double place : common::mean_order(orders, run.filter_count())) {
      run.metric("place", place);
    }
    window_.push(run);
    if (run.item() == 5) window_.forget(0);
    run.metric("observations", static_cast<double>(window_.observations(0)));
    run.metric("passes", static_cast<double>(window_.counts(0).passes));
  }

  common::OutcomeWindow window_;
};

TEST(OrderVector, IsThePapersExampleAndLeavesProbesOut) {
  const std::string problem = R"(
[filters]
a = { selectivity = 0.2 }
b = { selectivity = 0.9 }
c = { selectivity = 0.1 }
[queries]
q = ["a", "b", "c"])";
  auto recording = run(scripted({"F", "T", "T"}, 2, problem) +
                           strategy("{ plugin = 'spy' }, { plugin = 'periodic', every = 1 }",
                                    "plugin = 'exhaustive'"),
                       {describe<Spy>("spy")});
  ASSERT_THAT(recording.items[1].filters(Purpose::Probe), ElementsAre(1));
  EXPECT_THAT(recording.tables["/metrics/spy/place"]["value"], ElementsAre(2, 0, 1, 2, 0, 1));
}

TEST(OutcomeWindow, SlidesSkipsErrorsAndForgets) {
  auto recording =
      run(one_filter("TTEFTTTFFF", 10, "0.5") + strategy("{ plugin = 'spy', window = 3 }"),
          {describe<Spy>("spy")});
  EXPECT_THAT(recording.tables["/metrics/spy/observations"]["value"],
              ElementsAre(1, 2, 2, 2, 2, 0, 1, 2, 3, 3));
  EXPECT_THAT(recording.tables["/metrics/spy/passes"]["value"],
              ElementsAre(1, 2, 2, 1, 1, 0, 1, 1, 1, 0));
}

}  // namespace
}  // namespace riffle::testing

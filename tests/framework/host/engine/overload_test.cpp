// The host's rules under [overload], on scripts whose results are worked by hand.
#include <gmock/gmock.h>

#include <chrono>
#include <riffle/shedder.hpp>
#include <thread>

#include "support/harness.hpp"

namespace riffle::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Takes the latest items first, and logs what it is told.
class Backwards : public Shedder {
  void declare(Declaration& plugin) override {
    plugin.param("step", step_, "Positions between its choices");
    plugin.param("dawdle", dawdle_, "Milliseconds of planning");
  }
  void window_begins(Window& window) override {
    position_ = window.size() - 1 + step_;
    std::this_thread::sleep_for(std::chrono::milliseconds(dawdle_));
  }
  int next(Window& /*window*/) override { return std::max(position_ -= step_, kNone); }
  void item_ends(Window& window, const Answer& answer) override {
    window.metric("outcome", static_cast<double>(answer.outcome));
  }

  int step_ = 1;
  int dawdle_ = 0;
  int position_ = 0;
};

const Plugins& backwards() {
  static const Plugins plugins{describe<Backwards>("backwards")};
  return plugins;
}

/// Each item costs 2. By its index modulo 4, it matches p, matches q, is in error, or fails.
std::string experiment(const std::string& overload,
                       const std::string& strategy = "shedder = 'backwards'") {
  return "[workload]\nplugin = 'scripted'\noutcomes = ['TFEF', 'ETFF']\nitems = 10\n"
         "[queries]\np = ['a']\nq = ['b']\n[overload]\n" +
         overload + "\n[strategy]\n" + strategy;
}

template <class T>
std::vector<T> column(const Recording& result, T host::DeadlineWindow::* member) {
  std::vector<T> values(result.deadlines.size());
  std::ranges::transform(result.deadlines, values.begin(), std::mem_fn(member));
  return values;
}

TEST(Overload, StartsNoItemAfterTheDeadline) {
  const Recording result = run(experiment("window = 4\ndeadline = 3"), backwards());
  EXPECT_THAT(result.order, ElementsAre(3, 2, 7, 6, 9, 8));
  EXPECT_THAT(column(result, &host::DeadlineWindow::overrun), ElementsAre(1, 1, 1));
  EXPECT_THAT(column(result, &host::DeadlineWindow::positives), ElementsAre(0, 0, 2));
  EXPECT_THAT(result.tables.at("/metrics/backwards/outcome").at("value"),
              ElementsAre(0, 2, 0, 2, 1, 1));
  EXPECT_EQ(result.decisions_of("plan").size(), 3);
  ASSERT_EQ(result.items.size(), 10);
  for (int item = 0; item < 10; ++item) {
    EXPECT_EQ(result.items[item].index, item);
    EXPECT_EQ(result.items[item].shed, item < 8 && item % 4 < 2);
  }
  EXPECT_THAT(result.items[8].matches, ElementsAre(0));
  EXPECT_THAT(result.items[8].errors, ElementsAre(1));
  EXPECT_THAT(result.items[9].matches, ElementsAre(1));
}

TEST(Overload, FinishesThePlanIfAsked) {
  const Recording result = run(experiment("window = 5\ndeadline = 1\noverrun = 'finish'",
                                          "shedder = { plugin = 'backwards', step = 2 }"),
                               backwards());
  EXPECT_THAT(result.order, ElementsAre(4, 2, 0, 9, 7, 5));
  EXPECT_THAT(column(result, &host::DeadlineWindow::overrun), ElementsAre(5, 5));
}

TEST(Overload, GoesInArrivalOrderWithoutAShedder) {
  EXPECT_THAT(run(experiment("window = 5\ndeadline = 4", "")).order, ElementsAre(0, 1, 5, 6));
}

TEST(Overload, CalibratesThenWarmsUpThenFollowsTheRates) {
  const Recording result =
      run("calibrate = 1\n" + experiment("window = 2\nrates = [0.5, -1]\ndeadline = 2\nwarmup = 3"),
          backwards());
  EXPECT_THAT(column(result, &host::DeadlineWindow::start), ElementsAre(1, 4, 7, 7, 10));
  EXPECT_THAT(result.order, ElementsAre(1, 2, 3, 6, 9));
  EXPECT_EQ(result.tables.at("/metrics/backwards/outcome").at("value").size(), 5);
}

TEST(Overload, TheWallClockCountsTheSheddersOwnTime) {
  const Recording result = run(experiment("window = 10\ndeadline = 0.001\nclock = 'wall'",
                                          "shedder = { plugin = 'backwards', dawdle = 5 }"),
                               backwards());
  EXPECT_TRUE(result.order.empty());
  EXPECT_GE(result.deadlines.at(0).overrun, 0.004);
}

TEST(Overload, NamesAShedderThatChoosesTwice) {
  EXPECT_THAT(failure(experiment("window = 4\ndeadline = 9",
                                 "shedder = { plugin = 'backwards', step = 0 }"),
                      backwards()),
              HasSubstr("\"backwards\" failed: in window 0 it chose position 3 twice"));
}

TEST(Overload, RefusesBadSettings) {
  for (const auto& [settings, message] : std::map<std::string, std::string>{
           {"window = 4", "has no deadline"},
           {"deadline = 4", "has no window"},
           {"window = 4\ndeadline = 0", "a positive number"},
           {"window = 4\ndeadline = nan", "a positive number"},
           {"window = '5 parsecs'\ndeadline = 1", "a duration such as"},
           {"window = '5s'\ndeadline = 1", "needs a time column"},
           {"window = 4\ndeadline = 1\nrates = [-1]", "some window has an item"},
           {"window = 4\ndeadline = 1\noverrun = 'finnish'", "did you mean \"finish\""},
           {"window = 4\ndeadline = 1\ntext = 'review'", "no column \"review\""}}) {
    EXPECT_THAT(refusal(experiment(settings), backwards()), HasSubstr(message));
  }
  EXPECT_THAT(refusal("strategy = { shedder = 'backwards' }\n[workload]\nplugin = 'synthetic'",
                      backwards()),
              HasSubstr("add [overload]"));
}

}  // namespace
}  // namespace riffle::testing

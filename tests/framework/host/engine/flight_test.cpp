// Many items in flight: the answers stay, and each plugin hears what it was promised.
#include <gmock/gmock.h>

#include <riffle/filter.hpp>
#include <riffle/monitor.hpp>
#include <riffle/orderer.hpp>
#include <riffle/updater.hpp>
#include <thread>

#include "support/harness.hpp"
#include "support/random_problem.hpp"

namespace riffle::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;

/// Follows a script after a pause of its own, so that concurrent calls end in any order.
class Dawdler : public Filter {
 public:
  void declare(Declaration& plugin) override { plugin.param("script", script_, "T, F or E"); }

  Result evaluate(const Item& item) override {
    if (random_.chance(0.1)) std::this_thread::sleep_for(std::chrono::microseconds(200));
    const char outcome = script_[item.index()];
    return outcome == 'E' ? Result::error("scripted") : Result(outcome == 'T');
  }
  std::vector<Result> evaluate_batch(const Items& items) override {
    std::vector<Result> results;
    for (const Item item : items) results.push_back(evaluate(item));
    return results;
  }

 private:
  std::string script_;
  Random random_{1};
};

/// The problem's filters as plugins, most of them with random calls.
std::string with_calls(const RandomProblem& problem, Random& random, bool concurrent) {
  std::string toml = problem.toml;
  for (std::size_t filter = 0; filter < problem.scripts.size(); ++filter) {
    const std::string name(1, static_cast<char>('a' + filter));
    std::string entry = "dawdler = '" + problem.scripts[filter] + "', ";
    if (random.chance(0.8)) {
      entry += "calls = { batch = " + std::to_string(random.between(1, 20)) +
               ", concurrent = " + std::to_string(concurrent ? random.between(1, 4) : 1) +
               ", overhead = " + std::to_string(random.below(2)) + " }, ";
    }
    const std::string opening = "\n" + name + " = { ";
    toml.insert(toml.find(opening) + opening.size(), entry);
    for (const std::string quote : {"\n", "'"}) {  // The workload's own keep their names, unused.
      const std::string old = quote + name + (quote == "\n" ? " = " : "'");
      for (auto at = toml.find(old); at != std::string::npos; at = toml.find(old, at))
        toml.insert(at + 1, "p");
    }
  }
  return toml;
}

Recording run_in_flight(std::uint64_t seed, const std::string& strategy, bool concurrent) {
  const RandomProblem problem(seed, 150);
  Random random(seed);
  const std::string head = "window = 30\ncalibrate = " + std::to_string(seed % 3 * 5) +
                           "\nin_flight = " + std::to_string(random.between(2, 70)) +
                           "\nstrategy = { " + strategy + " }\n";
  SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + head);
  Recording recording =
      run(head + with_calls(problem, random, concurrent), {describe<Dawdler>("dawdler")});
  EXPECT_EQ(recording.items.size(), 150);
  for (std::int64_t index = 0; const RecordedItem& item : recording.items) {
    EXPECT_EQ(item.index, index++);
    EXPECT_EQ(item.matches, problem.queries_that_are(Outcome::True, item.index));
    EXPECT_EQ(item.errors, problem.queries_that_are(Outcome::Error, item.index));
  }
  return recording;
}

TEST(Flight, AnswersStayUnderEveryOrdererAndOrderOfCompletion) {
  std::uint64_t seed = 0;
  for (const std::string& orderer : shipped(RIFFLE_ORDERER)) {
    for (int repeat = 0; repeat < 4; ++repeat)
      run_in_flight(++seed, "orderer = '" + orderer + "', updater = 'tracker'", true);
  }
  EXPECT_GT(seed, 0);
}

TEST(Flight, AnswersStayUnderEveryMonitorAndUpdater) {
  std::uint64_t seed = 500;
  for (const std::string& monitor : shipped(RIFFLE_MONITOR)) {
    for (const std::string& updater : shipped(RIFFLE_UPDATER)) {
      std::string strategy = "monitors = ['" + monitor;
      run_in_flight(++seed, strategy += "'], updater = '" + updater + "'", true);
    }
  }
  EXPECT_GT(seed, 500);
}

TEST(Flight, RepeatsExactlyWithoutConcurrency) {
  for (std::uint64_t seed = 900; seed < 905; ++seed) {
    const std::string strategy = "orderer = 'planner', updater = 'tracker'";
    const Recording first = run_in_flight(seed, strategy, false);
    for (const RecordedItem& item : run_in_flight(seed, strategy, false).items) {
      ASSERT_EQ(item.filters(), first.items[item.index].filters());
      ASSERT_EQ(item.cost, first.items[item.index].cost);
    }
  }
}

constexpr const char* kTwoFilters = R"(
in_flight = 8
[workload]
plugin = "scripted"
outcomes = ["TTF", "TF"]
items = 24
[filters]
a = { calls = { batch = 4, overhead = 8 } }
b = { calls = { batch = 3 } }
[queries]
q = ["a", "b"]
)";

TEST(Flight, SharesTheCostOfACallAmongItsItems) {
  std::vector<double> costs;
  for (const RecordedItem& item : run(std::string("strategy = 'written'") + kTwoFilters).items)
    costs.push_back(item.evaluations[0].cost);
  EXPECT_THAT(costs, AllOf(::testing::SizeIs(24), Each(1 + 8.0 / 4)));
}

/// Knows nothing of other items in flight.
class OneAtATime : public Monitor {
 public:
  void declare(Declaration& /*plugin*/) override {}
  void item_begins(Run& run) override {
    EXPECT_EQ(run.item(), next_);
    EXPECT_TRUE(run.is_open(0));
    heard_ = 0;
  }
  void outcome_arrives(Run& run, const Evaluation& /*evaluation*/) override {
    EXPECT_EQ(run.item(), next_);
    EXPECT_EQ(run.evaluations().size(), ++heard_);
  }
  void item_ends(Run& run) override {
    EXPECT_EQ(run.item(), next_++);
    EXPECT_EQ(run.evaluations().size(), heard_);
    run.decide("heard");
  }

 private:
  std::int64_t next_ = 0;
  int heard_ = 0;
};

TEST(Flight, GivesAMonitorEachItemsHooksTogetherAndInOrder) {
  const Recording recording = run(std::string("strategy = { monitors = ['plain'] }") + kTwoFilters,
                                  {describe<OneAtATime>("plain")});
  EXPECT_EQ(recording.decisions_of("heard").size(), 24);
}

class FirstReady : public Orderer {
  void declare(Declaration& /*plugin*/) override {}
  int pick(Run& run) override { return *run.ready().begin(); }
};

class PickingUpdater : public Updater {
 public:
  void declare(Declaration& /*plugin*/) override {}
  int pick(Run& run) override { return *run.ready().begin(); }
  void item_ends(Run& /*run*/) override {}
};

TEST(Flight, RefusesByNameAPluginThatPicksAndDoesNotInterleave) {
  const Plugins plugins{describe<FirstReady>("first"), describe<PickingUpdater>("picky")};
  EXPECT_THAT(refusal(std::string("strategy = { orderer = 'first' }") + kTwoFilters, plugins),
              AllOf(HasSubstr("first"), HasSubstr("in_flight")));
  EXPECT_THAT(refusal(std::string("strategy = { updater = 'picky' }") + kTwoFilters, plugins),
              AllOf(HasSubstr("picky"), HasSubstr("in_flight")));
}

}  // namespace
}  // namespace riffle::testing

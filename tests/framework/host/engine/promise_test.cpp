// The promise against gates that do their worst. RIFFLE_SEEDS sets the number of runs of each case.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <riffle/gate.hpp>
#include <riffle/workload.hpp>

#include "support/harness.hpp"

namespace riffle::testing {
namespace {

constexpr int kPromisedItems = 400;
constexpr int kPromisedQueries = 3;

bool passes_on(int filter, std::int64_t item) {
  return Random(3 * item + filter).chance(filter == 0 ? 0.6 : 0.85);
}

bool matches_on(int query, std::int64_t item) {
  const bool a = passes_on(0, item);
  const bool b = passes_on(1, item);
  const bool c = passes_on(2, item);
  return std::array{a && b, a && (c || !b), b && c}[query];
}

/// Its one word tells the first filter's outcome, and from half way on the opposite.
struct Turncoat : Workload {
  void declare(Declaration& /*plugin*/) override {}
  void open(Setup& setup) override {
    for (const char* name : {"a", "b", "c"}) setup.add_filter({.name = name, .cost = 1});
    setup.add_query("ab", std::vector{0, 1});
    setup.add_formula("mixed", "a and (c or not b)");
    setup.add_query("bc", std::vector{1, 2});
    setup.columns({{"text", Value::Type::Text}});
  }
  Batch next(Context& /*context*/) override {
    if (std::exchange(sent, true)) return Batch::end();
    ColumnBuilder text(Value::Type::Text);
    for (int item = 0; item < kPromisedItems; ++item)
      text.add_text(passes_on(0, item) == (item < kPromisedItems / 2) ? "hot" : "cold");
    Batch batch(kPromisedItems);
    batch.add_column(std::move(text));
    return batch;
  }
  Result evaluate(int filter, const Item& item) override { return passes_on(filter, item.index()); }
  bool sent = false;
};

struct GateStrings {
  std::function<double(Run&, int)> chance = [](Run& run, int query) {
    return matches_on(query, run.item()) ? 0 : 1;
  };
  std::function<void(Run&)> item_ends = [](Run&) {};
} gate_strings;

/// Always wrong, unless a test gives it other strings.
template <bool Interleaves>
struct PuppetGate : Gate {
  void declare(Declaration& plugin) override { plugin.interleaves = Interleaves; }
  double chance(Run& run, int query) override { return gate_strings.chance(run, query); }
  void item_ends(Run& run) override { gate_strings.item_ends(run); }
};

class Promise : public ::testing::Test {
 protected:
  Promise() { gate_strings = {}; }

  static std::string promised(const std::string& gate, const std::string& terms,
                              bool in_flight = false, int seed = 1) {
    return fmt::format(
        "seed = {}\nvisible = ['text']\nworkload = {{ plugin = 'turncoat' }}\n"
        "strategy = {{ orderer = 'written', gate = '{}' }}\npromise = {{ {} }}\n{}",
        seed, gate, terms,
        in_flight ? "in_flight = 32\nfilters = { a.calls.batch = 8, c.calls.batch = 5 }" : "");
  }

  const Plugins plugins{describe<Turncoat>("turncoat"), describe<PuppetGate<true>>("wrong"),
                        describe<PuppetGate<false>>("lonely")};
};

class PromiseOverSeeds : public Promise,
                         public ::testing::WithParamInterface<std::tuple<std::string, bool, bool>> {
};

TEST_P(PromiseOverSeeds, IsBrokenInNoMoreThanTheStatedShareOfRuns) {
  const auto& [gate, pooled, in_flight] = GetParam();
  const char* wanted = std::getenv("RIFFLE_SEEDS");
  const int seeds = wanted != nullptr ? std::stoi(wanted) : 60;
  const std::string terms =
      fmt::format("recall = 0.75, confidence = 0.9, scope = '{}'", pooled ? "pooled" : "each");
  std::array<int, kPromisedQueries> broken{};
  double all_missed = 0;
  double all_matches = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    std::array<int, kPromisedQueries> found{};
    std::array<int, kPromisedQueries> missed{};
    std::array<bool, kPromisedQueries> fell{};
    for (const RecordedItem& item : run(promised(gate, terms, in_flight, seed), plugins).items) {
      for (int query = 0; query < kPromisedQueries; ++query) {
        const bool reported = std::ranges::count(item.matches, query) > 0;
        if (!matches_on(query, item.index)) {
          ASSERT_FALSE(reported);
          continue;
        }
        ++(reported ? found : missed)[pooled ? 0 : query];
        ++all_matches;
        all_missed += reported ? 0 : 1;
      }
      for (int account = 0; account < kPromisedQueries; ++account)
        fell[account] = fell[account] || 3 * missed[account] > found[account];
    }
    for (int account = 0; account < kPromisedQueries; ++account) broken[account] += fell[account];
  }
  const int worst = std::ranges::max(broken);
  fmt::print("{}, {}, {}: broken in {} of {} runs; mean recall {:.3f}\n", gate,
             pooled ? "pooled" : "each", in_flight ? "in flight" : "one at a time", worst, seeds,
             1 - all_missed / all_matches);
  EXPECT_LE(worst, 0.1 * seeds);
  EXPECT_GT(all_missed, 0.03 * all_matches) << "it kept the promise by skipping next to nothing";
}

INSTANTIATE_TEST_SUITE_P(Gates, PromiseOverSeeds,
                         ::testing::Combine(::testing::Values("blind", "wrong", "learned"),
                                            ::testing::Bool(), ::testing::Bool()));

TEST_F(Promise, AGateIsAskedOnceAndBeforeAnyCoinOfTheItemFalls) {
  for (const bool in_flight : {false, true}) {
    std::vector<int> asked(kPromisedItems);
    gate_strings.chance = [&](riffle::Run& run, int query) {
      EXPECT_EQ(asked[run.item()]++, query);
      EXPECT_TRUE(run.evaluations().empty());
      for (int other = 0; other < kPromisedQueries; ++other) EXPECT_TRUE(run.is_open(other));
      EXPECT_EQ(run.granted(0), 1);
      return 0;
    };
    run(promised("wrong", "recall = 0.5, scope = 'pooled'", in_flight), plugins);
    EXPECT_THAT(asked, ::testing::Each(kPromisedQueries));
  }
}

TEST_F(Promise, NeitherTheGatesOwnDrawsNorEarlierCoinsForetellACoin) {
  std::array<int, 3> agreements{};
  int tosses = 0;
  bool guess = false;
  bool last = false;
  gate_strings.chance = [&](riffle::Run& run, int query) {
    if (query == 0) guess = run.random().uniform() >= 0.5;
    return 0.5;
  };
  gate_strings.item_ends = [&](riffle::Run& run) {
    // Only a match stays unknown whenever it loses its toss.
    if (run.granted(0) != 0.5 || !matches_on(0, run.item())) return;
    const bool skipped = run.answer(0) == Outcome::Blocked;
    ++tosses;
    agreements[0] += skipped == guess;
    agreements[1] += skipped == std::exchange(last, skipped);
    agreements[2] += skipped;
  };
  // With one coin for the item, no other query's filters prove a skipped one.
  gate_strings.chance = [ask = gate_strings.chance](riffle::Run& run, int query) {
    return run.item() < 150 ? 1 : ask(run, query);
  };
  for (int seed = 1; seed <= 20; ++seed)
    run(promised("wrong", "recall = 0.2", false, seed), plugins);
  ASSERT_GT(tosses, 2000);
  for (const int count : agreements) EXPECT_NEAR(count, 0.5 * tosses, 2 * std::sqrt(tosses));
}

TEST_F(Promise, ARecallOfOneGivesExactAnswers) {
  for (const RecordedItem& item : run(promised("blind", "recall = 1"), plugins).items) {
    for (int query = 0; query < kPromisedQueries; ++query)
      EXPECT_EQ(std::ranges::count(item.matches, query), matches_on(query, item.index) ? 1 : 0);
  }
}

TEST_F(Promise, BadTermsAreRefused) {
  using ::testing::HasSubstr;
  for (const std::string recall : {"0", "-0.1", "1.01", "nan", "90"})
    EXPECT_THAT(refusal(promised("blind", "recall = " + recall), plugins), HasSubstr("at most 1"));
  EXPECT_THAT(refusal(promised("blind", "confidence = 0.9"), plugins), HasSubstr("needs a recall"));
  EXPECT_THAT(refusal(promised("blind", "recall = 0.9, confidence = 1"), plugins),
              HasSubstr("below 1"));
  EXPECT_THAT(refusal(promised("blind", "recall = 0.9, scope = 'all'"), plugins),
              HasSubstr("pooled"));
  EXPECT_THAT(refusal(promised("blind", "recall = 0.9") + "overload = { window = 9, deadline = 1 }",
                      plugins),
              HasSubstr("deadline can break"));
  EXPECT_THAT(refusal("workload = { plugin = 'turncoat' }\nstrategy = { gate = 'blind' }", plugins),
              HasSubstr("add [promise]"));
  EXPECT_THAT(refusal(promised("lonely", "recall = 0.9", true), plugins), HasSubstr("in_flight"));
}

TEST_F(Promise, AChanceOutsideZeroToOneIsTheGatesFault) {
  for (const double chance : {-0.1, 1.5, kUnknown}) {
    gate_strings.chance = [=](riffle::Run&, int) { return chance; };
    EXPECT_THAT(failure(promised("wrong", "recall = 0.9"), plugins),
                ::testing::HasSubstr("give one from 0 to 1"));
  }
}

}  // namespace
}  // namespace riffle::testing

// FilAda's monitors, against values worked by hand.
#include <gmock/gmock.h>

#include <dlfcn.h>
#include <cmath>
#include <common/order_vector.hpp>

#include "support/scripts.hpp"

namespace riffle::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Numbers = std::vector<double>;

Numbers tests_of(Recording recording, const std::string& label,
                 const std::string& column = "statistic") {
  return recording.tables["/metrics/" + label + "/tests"][column];
}

auto near(double value) { return DoubleNear(value, 1e-4); }

/// One query, whose filters run in the order a, b, c until one is false.
const char* const kChain = R"(
[filters]
a = { selectivity = 0.1 }
b = { selectivity = 0.2 }
c = { selectivity = 0.3 }
[queries]
q = ["a", "b", "c"])";

/// The order vectors (1, 0, 0), (1, 2, 0) and then (1, 0, 0), (1, 2, 3), over and over.
std::string four_orders(int items = 4) { return scripted({"FTFT", "FFFT", "F"}, items, kChain); }

// ---- pca, rv and cost-burst

TEST(Pca, MatchesADistanceWorkedByHand) {
  // The centred halves lie along (0, 1, 0) and (0, 2, 3).
  const auto recording = run(four_orders() + strategy("{ plugin = 'pca', window = 4 }"));
  EXPECT_THAT(tests_of(recording, "pca"), ElementsAre(near(1 - 2 / std::sqrt(13))));
  EXPECT_THAT(items_of(recording, "all-changed"), ElementsAre(3));
}

/// The first loading vector of some items, by power iteration on their dense order vectors.
Numbers slow_loading(const Recording& recording, int first, int count) {
  const std::size_t width = recording.filters.size();
  std::vector<Numbers> rows(count, Numbers(width));
  Numbers mean(width);
  for (int row = 0; row < count; ++row) {
    double place = 0;
    for (const int filter : recording.items[first + row].filters()) {
      rows[row][filter] = ++place;
      mean[filter] += place / count;
    }
  }
  Numbers loading(width);
  for (std::size_t i = 0; i < width; ++i) loading[i] = std::sin(1.0 + i);
  for (int step = 0; step < 500; ++step) {
    Numbers next(width);
    for (const Numbers& row : rows) {
      const double score = common::dot(row, loading) - common::dot(mean, loading);
      for (std::size_t i = 0; i < width; ++i) next[i] += score * (row[i] - mean[i]);
    }
    const double length = common::norm(next);
    for (std::size_t i = 0; i < width; ++i) loading[i] = next[i] / length;
  }
  return loading;
}

TEST(Pca, MatchesPowerIteration) {
  // Halves shorter and longer than the number of filters; tests that share a half, and not.
  for (const auto& [half, every] : {std::pair{8, 8}, {8, 5}, {40, 40}}) {
    const auto recording =
        run("[workload]\nplugin = 'synthetic'\nfilters = 25\nqueries = 40\npopularity = [4, 8]\n"
            "items = " +
            std::to_string(2 * half + 3 * every) +
            strategy("{ plugin = 'pca', threshold = 1.0, window = " + std::to_string(2 * half) +
                     ", every = " + std::to_string(every) + " }"));
    const Numbers distances = tests_of(recording, "pca");
    ASSERT_EQ(distances.size(), 4);
    for (int test = 0; test < 4; ++test) {
      const double cosine = common::dot(slow_loading(recording, test * every, half),
                                        slow_loading(recording, test * every + half, half));
      EXPECT_THAT(distances[test], near(1 - std::abs(cosine))) << half << " " << every;
    }
  }
}

TEST(Pca, ComparesMeansWhenAHalfDoesNotVary) {
  const std::string jump = scripted({"FFTT", "T", "T"}, 4, kChain);
  EXPECT_THAT(tests_of(run(jump + strategy("{ plugin = 'pca', window = 4 }")), "pca"),
              ElementsAre(near(1 - 1 / std::sqrt(14))));
  EXPECT_THAT(
      tests_of(run(jump + strategy("{ plugin = 'pca', window = 4, compare_means = false }")),
               "pca"),
      ElementsAre(0));
}

TEST(Pca, UsesOneBlasThread) {
  const std::string experiment = four_orders() + strategy("{ plugin = 'pca', window = 4 }");
  run(experiment);
  void* blas = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NOLOAD);
  if (blas == nullptr) GTEST_SKIP() << "Armadillo does not use OpenBLAS here";
  reinterpret_cast<void (*)(int)>(dlsym(blas, "openblas_set_num_threads"))(2);
  run(experiment);
  EXPECT_EQ(reinterpret_cast<int (*)()>(dlsym(blas, "openblas_get_num_threads"))(), 1);
}

TEST(Rv, MatchesDistancesWorkedByHand) {
  // The reference is (1, 1, 0).
  const double recent = 1 - (1 / std::sqrt(2) + 3 / std::sqrt(28)) / 2;
  const double historic = 1 - (1 / std::sqrt(2) + 3 / std::sqrt(10)) / 2;
  const auto recording =
      run(four_orders() + strategy("{ plugin = 'rv', window = 4 }, { plugin = 'rv', id = 'net', "
                                   "window = 4, subtract_historic = true }"));
  EXPECT_THAT(tests_of(recording, "rv"), ElementsAre(near(recent)));
  EXPECT_THAT(tests_of(recording, "net"), ElementsAre(near(recent - historic)));
  ASSERT_EQ(recording.decisions_of("all-changed").size(), 1);
  EXPECT_EQ(recording.decisions_of("all-changed")[0].plugin, "rv");
}

TEST(CostBurst, SeesARiseAndADrop) {
  const auto recording = run(scripted({"FFTTTTFF", "F", "F"}, 8, kChain) +
                             strategy("{ plugin = 'cost-burst', window = 4 }"));
  EXPECT_THAT(tests_of(recording, "cost-burst"), ElementsAre(1, 0.5));
  EXPECT_THAT(items_of(recording, "all-changed"), ElementsAre(3, 7));
}

class HalfWindows : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string monitor(const std::string& more) {
    return "{ plugin = '" + GetParam() + "', " + more + " }";
  }
  static Numbers tested_at(const std::string& experiment) {
    return tests_of(run(experiment), GetParam(), "item");
  }
};

TEST_P(HalfWindows, TestEveryHalfWindowAndStayQuietOnAConstantStream) {
  const auto recording = run("window = 10\n" + scripted({"T", "T", "F"}, 22, kChain) +
                             strategy(monitor("threshold = 0.0")));
  EXPECT_THAT(tests_of(recording, GetParam(), "item"), ElementsAre(9, 14, 19));
  EXPECT_THAT(items_of(recording, "all-changed"), IsEmpty());
}

TEST_P(HalfWindows, StartAfreshAfterAnAlarmEvenAsAShadow) {
  EXPECT_THAT(tested_at(four_orders(8) + strategy(monitor("window = 4, shadow = true"))),
              ElementsAre(3, 7));
  EXPECT_THAT(tested_at(four_orders(8) + strategy(monitor("window = 4, empty_on_alarm = false"))),
              ElementsAre(3, 5, 7));
}

TEST_P(HalfWindows, StartAfreshAfterAnUpdate) {
  // The update takes the items 10 to 12.
  const auto with = [](const std::string& more) {
    return scripted({"F", "F", "F"}, 19, kChain) +
           strategy(monitor(more) + ", { plugin = 'periodic', every = 10 }",
                    "plugin = 'exhaustive', samples = 3");
  };
  EXPECT_THAT(tested_at(with("window = 4")), ElementsAre(3, 5, 7, 9, 16, 18));
  EXPECT_THAT(tested_at(with("window = 4, empty_on_update = false")),
              ElementsAre(3, 5, 7, 9, 11, 13, 15, 17));
}

TEST_P(HalfWindows, RefuseAWindowWithoutHalves) {
  EXPECT_THAT(refusal(four_orders() + strategy(monitor("window = 3"))), HasSubstr("4 or more"));
}

INSTANTIATE_TEST_SUITE_P(Monitors, HalfWindows, ::testing::Values("pca", "rv", "cost-burst"));

// ---- periodic

TEST(Periodic, AlarmsEvery500Items) {
  const auto recording = run(one_filter("TF", 1600, "0.5") + strategy("{ plugin = 'periodic' }"));
  EXPECT_THAT(items_of(recording, "all-changed"), ElementsAre(499, 999, 1499));
  EXPECT_THAT(tests_of(recording, "periodic", "item"), ElementsAre(499, 999, 1499));
}

TEST(Periodic, WaitsForAnUpdateToEnd) {
  const auto alarms = [](const std::string& more) {
    return items_of(run(one_filter("TF", 100, "0.5") +
                        strategy("{ plugin = 'periodic', " + more + " }", "plugin = 'resample'")),
                    "all-changed");
  };
  EXPECT_THAT(alarms("every = 40"), ElementsAre(39, 79));
  EXPECT_THAT(alarms("every = 20"), ElementsAre(19, 50, 81));
  EXPECT_THAT(alarms("every = 20, count_updates = false"), ElementsAre(19, 69));
}

// ---- wilson

TEST(Wilson, AlarmsJustOutsideTheIntervalOnceTheWindowIsFull) {
  // 50 of 100 gives [0.4038, 0.5962], and the normal interval [0.402, 0.598].
  const auto alarms = [](const std::string& known, const std::string& more = "") {
    return items_of(run(one_filter("TF", 300, known) +
                        strategy("{ plugin = 'wilson', window = 100, shadow = true" + more + " }")),
                    "changed");
  };
  EXPECT_THAT(alarms("0.403"), ElementsAre(99));
  EXPECT_THAT(alarms("0.404"), IsEmpty());
  EXPECT_THAT(alarms("0.596"), IsEmpty());
  EXPECT_THAT(alarms("0.597"), ElementsAre(99));
  EXPECT_THAT(alarms("0.403", ", interval = 'normal'"), IsEmpty());
  EXPECT_THAT(alarms("0.401", ", interval = 'normal'"), ElementsAre(99));
  EXPECT_THAT(alarms("0.403", ", z = 2.58"), IsEmpty());
}

TEST(Wilson, NeedsThirtyObservations) {
  const auto alarms = [](int observations) {
    const std::string script = std::string(observations, 'T') + std::string(50 - observations, 'E');
    return items_of(
        run(one_filter(script, 50, "0.1") + strategy("{ plugin = 'wilson', window = 50 }")),
        "changed");
  };
  EXPECT_THAT(alarms(29), IsEmpty());
  EXPECT_THAT(alarms(30), ElementsAre(49));
}

TEST(Wilson, StaysQuietOnAConstantStream) {
  for (const auto& [script, known] : {std::pair{"F", "0.0"}, {"T", "1.0"}}) {
    const auto recording = run(one_filter(script, 300, known) + strategy("{ plugin = 'wilson' }"));
    EXPECT_EQ(tests_of(recording, "wilson").size(), 101);
    EXPECT_THAT(items_of(recording, "changed"), IsEmpty());
  }
}

TEST(Wilson, AlarmsAsAShadowJustAsWhenActedOn) {
  const std::string stream = one_filter(std::string(300, 'F') + std::string(300, 'T'), 900, "0.0");
  const Items acted =
      items_of(run(stream + strategy("{ plugin = 'wilson' }", "plugin = 'influence'")), "changed");
  const auto shadow =
      run(stream + strategy("{ plugin = 'wilson', shadow = true }", "plugin = 'influence'"));
  ASSERT_THAT(acted, ::testing::Not(IsEmpty()));
  EXPECT_EQ(acted.front(), 300);
  EXPECT_GT(acted.back(), 600);
  EXPECT_EQ(items_of(shadow, "changed"), acted);
  EXPECT_THAT(items_of(shadow, "selectivity"), IsEmpty());
}

TEST(Wilson, CanForgetAfterAnAlarmAndFollowTheUpdater) {
  EXPECT_THAT(tests_of(run(one_filter("T", 71, "0.1") +
                           strategy("{ plugin = 'wilson', window = 40, empty_on_alarm = true }")),
                       "wilson", "item"),
              ElementsAre(39, 69, 70));
  // The updater has corrected the estimate by the time of the first test.
  const auto alarms = [](const std::string& follow) {
    return items_of(run(one_filter("T", 200, "0.1") +
                        strategy("{ plugin = 'periodic', every = 100 }, { plugin = 'wilson', "
                                 "follow_updater = " +
                                     follow + " }",
                                 "plugin = 'resample'")),
                    "changed");
  };
  EXPECT_THAT(alarms("false"), ElementsAre(199));
  EXPECT_THAT(alarms("true"), IsEmpty());
}

TEST(Wilson, WarnsOfAWindowThatIsTooShortToTest) {
  EXPECT_THAT(
      run(one_filter("T", 20, "0.1") + strategy("{ plugin = 'wilson', window = 10 }")).warnings,
      ElementsAre(HasSubstr("min_observations")));
}

// ---- post-exam

Recording post_exam(const std::string& script, const std::string& known,
                    const std::string& more = "") {
  return run(one_filter("EE" + script, 2 + static_cast<int>(script.size()), known) +
             strategy("{ plugin = 'post-exam', window = 2" + more + " }"));
}

TEST(PostExam, ComputesEquation7) {
  EXPECT_THAT(tests_of(post_exam("TF", "0.2"), "post-exam"),
              ElementsAre(near(1 / 1.4), near(1 / 2.6)));
  EXPECT_THAT(tests_of(post_exam("TF", "0.2", ", prior = 0.2"), "post-exam"),
              ElementsAre(near(1 / 2.6), near(1 / 7.4)));
  EXPECT_THAT(tests_of(post_exam("TF", "0.2", ", criterion = 0.3"), "post-exam", "threshold"),
              Each(near(0.625)));
}

TEST(PostExam, SuspectsByEquation8) {
  const auto suspects = [](const std::string& known, const std::string& more = "") {
    return items_of(post_exam("TF", known, more), "suspect");
  };
  EXPECT_THAT(suspects("0.49"), ElementsAre(2));
  EXPECT_THAT(suspects("0.5"), IsEmpty());
  EXPECT_THAT(suspects("0.51"), ElementsAre(3));
  EXPECT_THAT(suspects("0.29", ", criterion = 0.3"), ElementsAre(2));
  EXPECT_THAT(suspects("0.31", ", criterion = 0.3"), IsEmpty());
  EXPECT_THAT(suspects("0.69", ", criterion = 0.3"), IsEmpty());
  EXPECT_THAT(suspects("0.71", ", criterion = 0.3"), ElementsAre(3));
  // At a = 0.2 the bound a / (2 (1 - a)) is 0.125.
  EXPECT_THAT(suspects("0.12", ", prior = 0.2"), ElementsAre(2));
  EXPECT_THAT(suspects("0.13", ", prior = 0.2"), IsEmpty());
}

TEST(PostExam, ClearsASuspectOnce) {
  const auto recording = post_exam("TTFFTE", "0.2", ", shadow = true");
  EXPECT_THAT(items_of(recording, "suspect"), ElementsAre(2, 3, 6));
  EXPECT_THAT(items_of(recording, "cleared"), ElementsAre(4, 7));
}

TEST(PostExam, ExaminesOnlyRarelySeenFiltersOnceTheWindowIsFull) {
  const auto recording = run(one_filter(std::string(12, 'E') + std::string(48, 'T'), 60, "0.2") +
                             strategy("{ plugin = 'post-exam', window = 40 }"));
  EXPECT_THAT(items_of(recording, "suspect"), ElementsAre(40, 41));
  EXPECT_THAT(items_of(recording, "cleared"), ElementsAre(42));
}

}  // namespace
}  // namespace riffle::testing

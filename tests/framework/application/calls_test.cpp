#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <filesystem>
#include <riffle/application.hpp>
#include <thread>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Integers = riffle::Queries<int>;

/// For each number below `stop`: T, F or E, for the one query.
std::string outcomes(const Integers& queries, int stop, const std::string& settings) {
  std::string all;
  int sent = 0;
  queries.run([&] { return sent < stop ? std::optional(sent++) : std::nullopt; },
              [&](int number, const riffle::ItemAnswer& answer) {
                EXPECT_EQ(number, all.size());
                all += "FTE"[answer.matches.size() + 2 * answer.errors.size()];
              },
              {.settings = settings, .warn = [](const std::string&) {}});
  return all;
}

Integers asking(std::function<riffle::Result(const int&)> test, riffle::Calls calls) {
  Integers queries;
  queries.add_filter("f", std::move(test), {.cost = 1}, std::move(calls));
  queries.add_query("q", {"f"});
  return queries;
}

TEST(ApplicationCalls, SplitsABatchUntilOnlyTheGuiltyItemFails) {
  Integers queries;
  std::vector<std::size_t> sizes;
  const auto even = [&](std::span<const int* const> numbers) {
    sizes.push_back(numbers.size());
    std::vector<riffle::Result> results;
    for (const int* number : numbers) {
      if (*number == 5) throw std::domain_error("five");
      results.emplace_back(*number % 2 == 0);
    }
    return results;
  };
  queries.add_batch_filter("even", even, {}, {"batch = 4"});
  queries.add_query("q", {"even"});
  EXPECT_EQ(outcomes(queries, 10, "in_flight = 8"), "TFTFTETFTF");
  EXPECT_THAT(sizes, ElementsAre(4, 4, 2, 1, 1, 2, 2));
}

TEST(ApplicationCalls, KeepsConcurrentCallsOpenTogether) {
  std::barrier all_four(4);
  const auto meet = [&](int number) {
    all_four.arrive_and_wait();
    return number < 3;
  };
  EXPECT_EQ(outcomes(asking(meet, {"concurrent = 4"}), 8, "in_flight = 4"), "TTTFFFFF");
}

TEST(ApplicationCalls, WaitsAtTheEndForACallThatTimedOut) {
  std::atomic<bool> returned = false;
  const auto slow = [&](int number) {
    if (number == 0) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(900));
    return returned = true;
  };
  EXPECT_EQ(outcomes(asking(slow, {"timeout = '300ms'"}), 2, ""), "TE");
  EXPECT_TRUE(returned);
}

TEST(ApplicationCalls, RemembersByKeyAndVersion) {
  const auto folder =
      std::filesystem::temp_directory_path() / ("riffle-" + std::to_string(getpid()));
  const std::string settings = "remember = '" + (folder / "paid.db").string() + "'";
  const auto calls_for = [&](int stop, const std::string& version) {
    int calls = 0;
    Integers queries =
        asking([&](int number) { return ++calls > 0 && number == 1; }, {"", version});
    queries.identify_by([](int number) { return std::to_string(number); });
    EXPECT_EQ(outcomes(queries, stop, settings).substr(0, 3), "FTF");
    return calls;
  };
  EXPECT_EQ(calls_for(3, "1"), 3);
  EXPECT_EQ(calls_for(5, "1"), 2);
  EXPECT_EQ(calls_for(5, "2"), 5);
  EXPECT_THAT([&] { outcomes(asking([](int) { return true; }, {}), 1, settings); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("identify_by")));
  std::filesystem::remove_all(folder);
}

TEST(ApplicationCalls, SaysWhenTheBudgetIsSpent) {
  EXPECT_THAT([] { outcomes(asking([](int) { return true; }, {}), 5, "budget = 3"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("budget of 3")));
}

TEST(ApplicationCalls, AnswersWhatItHoldsWhileNoItemIsReady) {
  Integers queries = asking([](int) { return true; }, {"batch = 8"});
  int sent = 0;
  int answered = 0;
  queries.poll_with([&] { return answered == sent; });
  queries.run([&] { return sent < 2 ? std::optional(sent++) : std::nullopt; },
              [&](int, const riffle::ItemAnswer&) { ++answered; }, {.settings = "in_flight = 8"});
  EXPECT_EQ(answered, 2);
}

}  // namespace

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <riffle/application.hpp>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Numbers = riffle::Queries<int>;

/// Over the numbers from 0 up to `stop`: for each, its matches as digits and its errors as "!".
std::vector<std::string> answers(const Numbers& queries, int stop,
                                 const riffle::RunOptions& options = {}) {
  std::vector<std::string> all;
  const auto next = [&] {
    const int number = static_cast<int>(all.size());  // so each must be answered before the next
    return number < stop ? std::optional(number) : std::nullopt;
  };
  const auto keep = [&](int /*number*/, const riffle::ItemAnswer& answer) {
    std::string& text = all.emplace_back(answer.errors.size(), '!');
    for (const int query : answer.matches) text += std::to_string(query);
  };
  EXPECT_EQ(queries.run(next, keep, options).items, stop);
  return all;
}

Numbers even_numbers() {
  Numbers queries;
  queries.add_filter("even", [](int n) { return n % 2 == 0; });
  queries.add_query("even", {"even"});
  return queries;
}

TEST(Application, KeepsGuardsAndReportsErrors) {
  Numbers queries = even_numbers();
  queries.add_filter("not zero", [](int n) { return n != 0; }, {.cost = 100});
  queries.add_filter("divides 6",
                     [](int n) { return n == 5 ? riffle::Result::error("five") : 6 % n == 0; },
                     {.cost = 1, .after = {"not zero"}});
  queries.add_query("divisor", {"divides 6"});
  std::string warning;
  EXPECT_THAT(answers(queries, 7, {.warn = [&](const std::string& text) { warning = text; }}),
              ElementsAre("0", "1", "01", "1", "0", "!", "01"));
  EXPECT_THAT(warning, HasSubstr("five"));
}

TEST(Application, FollowsItsStrategyAndStartsAfresh) {
  Numbers queries;
  int dear_calls = 0;
  queries.add_filter("dear", [&](int /*n*/) { return ++dear_calls > 0; }, {.cost = 50});
  queries.add_filter("cheap", [](int n) { return n < 3; }, {.cost = 1});
  queries.add_query("both", {"dear", "cheap"});
  answers(queries, 10, {.settings = "strategy = 'na'"});
  EXPECT_EQ(std::exchange(dear_calls, 0), 3);
  answers(queries, 10, {.settings = "strategy = 'written'"});
  EXPECT_EQ(dear_calls, 10);
}

TEST(Application, PassesOnWhatItsFunctionsThrow) {
  struct Mine {};
  Numbers queries = even_numbers();
  EXPECT_THROW(queries.run([]() -> std::optional<int> { throw Mine(); }, {}), Mine);
  EXPECT_THROW(queries.run([] { return 1; }, [](int, auto&) { throw Mine(); }), Mine);
  queries.add_filter("throws", [](int /*n*/) -> bool { throw Mine(); });
  queries.add_query("other", {"throws"});
  EXPECT_THROW(answers(queries, 1), Mine);
}

TEST(Application, NamesMistakes) {
  const auto expect_refusal = [](const Numbers& queries, const char* settings, const char* part) {
    EXPECT_THAT([&] { answers(queries, 1, {.settings = settings}); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(part)));
  };
  Numbers queries = even_numbers();
  expect_refusal({}, "", "call add_query");
  expect_refusal(queries, "sed = 1", "did you mean \"seed\"");
  queries.add_query("typo", {"evn"});
  expect_refusal(queries, "", "did you mean \"even\"");
  queries.add_filter("even", [](int /*n*/) { return true; });
  expect_refusal(queries, "", "two filters are called \"even\"");
}

TEST(Application, AnswersFormulasThatComeAndGo) {
  Numbers queries = even_numbers();
  queries.add_filter("small", [](int n) { return n < 2; });
  queries.add_formula("late", "small or not even", 1, 4);
  EXPECT_THAT(answers(queries, 6), ElementsAre("0", "1", "0", "1", "0", ""));
}

TEST(Application, WritesALogButNeverOverOne) {
  const std::string log = testing::TempDir() + "application-" + std::to_string(getpid()) + ".h5";
  answers(even_numbers(), 5, {.log_file = log});
  EXPECT_THROW(answers(even_numbers(), 5, {.log_file = log}), std::invalid_argument);
  EXPECT_GT(std::filesystem::file_size(log), 0U);
  std::filesystem::remove(log);
}

}  // namespace

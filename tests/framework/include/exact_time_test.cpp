#include <gtest/gtest.h>

#include <riffle/exact_time.hpp>

namespace riffle {
namespace {

using namespace std::chrono_literals;

std::optional<ExactTime> written(std::string_view text) {
  return ExactTime::of_number(Value::of_text(text));
}

TEST(ExactTime, TicksBefore1970CountBackFromAWholeSecond) {
  EXPECT_EQ(ExactTime::of_ticks(-1, 1000), (ExactTime{-1, 999'000'000}));
  EXPECT_EQ(ExactTime::of_ticks(-2000, 1000), (ExactTime{-2, 0}));
  EXPECT_EQ(ExactTime::of_ticks(INT64_MAX, 1'000'000'000), (ExactTime{9'223'372'036, 854'775'807}));
}

TEST(ExactTime, ANumberCountsAsItIsWritten) {
  EXPECT_EQ(written("1700000000000000050"), ExactTime{1'700'000'000'000'000'050});
  EXPECT_EQ(written("+1700000000.000000001"), (ExactTime{1'700'000'000, 1}));
  EXPECT_EQ(written("-.25"), (ExactTime{-1, 750'000'000}));
  EXPECT_EQ(written("3e-1"), (ExactTime{0, 300'000'000}));
  EXPECT_EQ(ExactTime::of_number(Value::of_real(0.3)), (ExactTime{0, 300'000'000}));
  for (const char* text : {"", "soon", "inf", "1e19"}) EXPECT_FALSE(written(text)) << text;
}

TEST(ExactTime, AStepRoundsDownInAnyYear) {
  EXPECT_EQ((ExactTime{0, 300'000'000}.floor(100ms)), (ExactTime{0, 300'000'000}));
  EXPECT_EQ((ExactTime{-1, 999'999'999}.floor(100ms)), (ExactTime{-1, 900'000'000}));
  EXPECT_EQ((ExactTime{253'402'300'799, 999'999'000}.floor(24h)), ExactTime{253'402'214'400});
}

}  // namespace
}  // namespace riffle

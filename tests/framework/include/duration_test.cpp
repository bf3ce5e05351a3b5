#include <gtest/gtest.h>

#include <riffle/duration.hpp>

namespace riffle {
namespace {

using namespace std::chrono_literals;

TEST(Duration, EachUnitHasItsLength) {
  EXPECT_EQ(parse_duration("7ns"), 7ns);
  EXPECT_EQ(parse_duration("40us"), 40us);
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  EXPECT_EQ(parse_duration("90s"), 90s);
  EXPECT_EQ(parse_duration("15m"), 900s);
  EXPECT_EQ(parse_duration("15min"), 900s);
  EXPECT_EQ(parse_duration("2h"), 7200s);
  EXPECT_EQ(parse_duration("7d"), 604'800s);
}

TEST(Duration, ANumberHasManySpellings) {
  for (const char* text : {"30s", " 30 s ", "\t+30s", "30.s", "3e1s", ".5min", "0x1Es"})
    EXPECT_EQ(parse_duration(text), 30s) << text;
}

TEST(Duration, ABareNumberNeedsADefaultUnit) {
  EXPECT_EQ(parse_duration("90"), std::nullopt);
  EXPECT_EQ(parse_duration("90", "s"), 90s);
  EXPECT_EQ(parse_duration("90ms", "s"), 90ms);
}

TEST(Duration, DecimalsAreExact) {
  for (int count = 1; count < 1000; ++count) {
    const std::string thousandths = "0." + std::to_string(1000 + count).substr(1);
    EXPECT_EQ(parse_duration(thousandths + "s"), count * 1ms);
    EXPECT_EQ(parse_duration(thousandths + "ms"), count * 1us);
  }
  EXPECT_EQ(parse_duration("31536000.000000001s"), 365 * 24h + 1ns);
}

TEST(Duration, ExtremesStayPositiveAndInRange) {
  EXPECT_EQ(parse_duration("1e-30s"), 1ns);
  EXPECT_EQ(parse_duration("106751d"), 106'751 * 24h);
  EXPECT_EQ(parse_duration("106752d"), std::chrono::nanoseconds::max());
  EXPECT_EQ(parse_duration("1e300d"), std::chrono::nanoseconds::max());
}

TEST(Duration, ADifferenceMayBeZeroOrLess) {
  EXPECT_EQ(parse_signed_duration("0s"), 0s);
  EXPECT_EQ(parse_signed_duration("-1.5min"), -90s);
  for (const char* text : {"s", "-s", "--1s", "+-0s", "0"})
    EXPECT_EQ(parse_signed_duration(text), std::nullopt) << text;
}

TEST(Duration, AnythingElseIsRefused) {
  for (const char* text :
       {"", "s", "0", "0s", "-1s", "+-1s", "inf", "nans", "1week", "1S", "1h30m", "1,5s", "0x"})
    EXPECT_EQ(parse_duration(text, "s"), std::nullopt) << text;
}

}  // namespace
}  // namespace riffle

// Times to the nanosecond, in any year. One 64-bit count of nanoseconds spans only 584 years.
#pragma once

#include <array>
#include <charconv>
#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "riffle/value.hpp"

namespace riffle {

/// A moment since 1970 UTC, a time since midnight, or a length of time.
struct ExactTime {
  static constexpr std::int64_t kNanosASecond = 1'000'000'000;

  std::int64_t seconds = 0;  ///< rounded down
  std::int64_t nanos = 0;    ///< from 0 to 999,999,999

  /// `ticks_a_second` divides 1,000,000,000.
  static constexpr ExactTime of_ticks(std::int64_t ticks, std::int64_t ticks_a_second) {
    const std::int64_t rest = ticks % ticks_a_second;
    return {ticks / ticks_a_second - (rest < 0 ? 1 : 0),
            (rest < 0 ? rest + ticks_a_second : rest) * (kNanosASecond / ticks_a_second)};
  }

  /// A number of seconds, to nine places. A text counts as it is written, and a real as its
  /// shortest spelling, so 0.3 is three tenths. Nothing for any other value, or beyond 64 bits.
  static std::optional<ExactTime> of_number(const Value& value) {
    if (value.type() == Value::Type::Integer) return ExactTime{value.integer()};
    const std::optional<double> number = value.number();
    if (!number || !std::isfinite(*number)) return std::nullopt;
    std::string_view text = value.text();
    std::array<char, 400> digits;  // the longest double has 327 without an exponent
    if (text.empty() || text.find_first_of("eE") != std::string_view::npos) {
      text = {digits.begin(),
              std::to_chars(digits.begin(), digits.end(), *number, std::chars_format::fixed).ptr};
    }
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    ExactTime time;
    const auto [point, error] = std::from_chars(text.begin(), text.end(), time.seconds);
    if (error == std::errc::result_out_of_range) return std::nullopt;
    if (point != text.end()) time.nanos = nanos_of({point + 1, text.end()});
    if (!negative) return time;
    return time.nanos == 0 ? ExactTime{-time.seconds}
                           : ExactTime{-time.seconds - 1, kNanosASecond - time.nanos};
  }

  /// Of the digits after a decimal point.
  static constexpr std::int64_t nanos_of(std::string_view digits) {
    std::int64_t nanos = 0;
    for (std::size_t i = 0; i < 9; ++i)
      nanos = 10 * nanos + (i < digits.size() ? digits[i] - '0' : 0);
    return nanos;
  }

  /// The last multiple of `step`, which is above 0, that is not after this time.
  constexpr ExactTime floor(std::chrono::nanoseconds step) const {
    __extension__ using Wide = __int128;
    const auto remainder = [](Wide count, Wide divisor) {
      return (count % divisor + divisor) % divisor;
    };
    Wide count = Wide{seconds} * kNanosASecond + nanos;
    count -= remainder(count, step.count());
    const Wide part = remainder(count, kNanosASecond);
    return {static_cast<std::int64_t>((count - part) / kNanosASecond),
            static_cast<std::int64_t>(part)};
  }

  /// For showing and logging: near today, a double resolves only a quarter of a microsecond.
  constexpr double rounded_seconds() const {
    return static_cast<double>(seconds + static_cast<long double>(nanos) / kNanosASecond);
  }

  friend constexpr auto operator<=>(const ExactTime&, const ExactTime&) = default;
};

}  // namespace riffle

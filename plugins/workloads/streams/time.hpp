// The time of a reading: a moment in seconds since 1970, or a number in any unit.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>
#include <riffle/exact_time.hpp>
#include <string>

namespace riffle::streams {

/// Exact to nine places. Unlike an ExactTime it keeps apart numbers that differ only after those,
/// such as an oscilloscope's 1e-10 and 2e-10 seconds.
struct Time {
  static constexpr long double kScale = ExactTime::kNanosASecond;

  std::int64_t whole = 0;
  double billionths = 0;

  static Time of(ExactTime time) { return {time.seconds, static_cast<double>(time.nanos)}; }
  static std::optional<Time> of_number(const Value& value) {
    const std::optional<ExactTime> exact = ExactTime::of_number(value);
    if (!exact) return std::nullopt;
    const double number = value.number().value_or(0);
    const long double lost = number - (exact->seconds + exact->nanos / kScale);
    if (std::abs(lost) <= std::abs(number) * DBL_EPSILON) return of(*exact);
    // 8.0999999999999996 is how some programs print 8.1, and sums of tenths drift as far.
    const long double nearest = std::round(number * kScale);
    if (std::abs(number - nearest / kScale) <= 16 * std::abs(number) * DBL_EPSILON &&
        std::abs(number) < 1e6)
      return of(ExactTime::of_ticks(static_cast<std::int64_t>(nearest), ExactTime::kNanosASecond));
    const double whole = std::floor(number);
    return Time{static_cast<std::int64_t>(whole), static_cast<double>((number - whole) * kScale)};
  }

  ExactTime exact() const { return {whole, static_cast<std::int64_t>(billionths)}; }
  bool has_nine_places() const { return billionths == std::floor(billionths); }

  /// As a number, to nine places.
  std::string digits() const {
    const std::int64_t nanos = exact().nanos;
    if (nanos == 0) return std::to_string(whole);
    const std::int64_t places = whole < 0 ? ExactTime::kNanosASecond - nanos : nanos;
    return (whole < 0 ? '-' + std::to_string(-(whole + 1)) : std::to_string(whole)) + '.' +
           std::to_string(ExactTime::kNanosASecond + places).substr(1);
  }
  /// The nearest double.
  double rounded() const {
    if (!has_nine_places()) return static_cast<double>(whole + billionths / kScale);
    return Value::of_text(digits()).number().value_or(kUnknown);
  }
  bool fits_a_double() const {
    return !has_nine_places() || of_number(Value::of_real(rounded())) == *this;
  }

  /// The last multiple of `step` that is not after this time.
  Time floor(ExactTime step) const {
    // A minute on a clock that counts nanoseconds is more than ExactTime::floor can take.
    if (step.nanos == 0 || step.seconds >= INT64_MAX / ExactTime::kNanosASecond) {
      const std::int64_t rest = whole % step.seconds;
      const std::int64_t multiple = whole - rest;
      return {rest >= 0 ? multiple : std::max(multiple, INT64_MIN + step.seconds) - step.seconds};
    }
    using std::chrono::nanoseconds;
    return of(exact().floor(std::chrono::seconds(step.seconds) + nanoseconds(step.nanos)));
  }

  friend auto operator<=>(const Time&, const Time&) = default;
};

}  // namespace riffle::streams

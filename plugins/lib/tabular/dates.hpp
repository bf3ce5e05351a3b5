// Dates and times as people write them.
#pragma once

#include <optional>
#include <riffle/exact_time.hpp>
#include <string>
#include <string_view>

namespace riffle::tabular {

/// The readings of a date. A time with no zone is taken as UTC.
struct Date {
  std::optional<ExactTime> day_first;
  std::optional<ExactTime> month_first;  ///< the same, unless the date is spelled like 03/04/2024
  bool has_time = false;
  bool iso = false;  ///< like 2024-04-03 or 2024-04-03T07:30:00+02:00

  explicit operator bool() const { return day_first || month_first; }
  bool ambiguous() const { return day_first && month_first && day_first != month_first; }
  /// Of a date that is not ambiguous.
  ExactTime moment() const { return day_first ? *day_first : *month_first; }
};

/// Reads 2024-01-31, 2024/01/31, 31.01.2024, 1/31/24, 31 Jan 2024 or January 31, 2024, with or
/// without a weekday, a time and a zone. Any other text has no reading. Dots mean that the day
/// comes first, as is the custom wherever they are used, unless `trust_dots` is off.
Date parse_date(std::string_view text, bool trust_dots = true);

/// Reads 7:30, 07:30:00.5 or 7:30 PM, with or without a zone, as the time after midnight in UTC.
std::optional<ExactTime> parse_time(std::string_view text);

/// 2024-01-31T08:00:00 in UTC, with six or nine decimals if it needs them.
std::string iso_date(ExactTime moment, bool with_time = true);
/// The same, of seconds since 1970, to the nearest microsecond.
std::string iso_date(double seconds);

}  // namespace riffle::tabular

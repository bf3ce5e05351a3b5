#include "dates.hpp"

#include <array>
#include <chrono>
#include <cmath>
#include <span>

#include "text.hpp"

namespace riffle::tabular {
namespace {

constexpr std::int64_t kDay = 86'400;
// Beyond this, about 28,000 years, the calendar's arithmetic overflows.
constexpr std::int64_t kFarthest = 900'000'000'000;
constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};

/// Takes one of the names, or three or more of its first letters. Counts from 1; 0 is none.
int take_name(std::string_view& text, std::span<const std::string_view> names) {
  std::string_view rest = text;
  const std::string_view word = take_while(rest, is_letter);
  for (int i = 0; word.size() >= 3 && i < std::ssize(names); ++i) {
    if (equal_ignoring_case(word, names[i].substr(0, word.size()))) {
      text = rest;
      return i + 1;
    }
  }
  return 0;
}

/// A number of up to four digits, or a month's name.
struct Part {
  int value = 0;
  int digits = 0;

  bool is_short() const { return digits == 1 || digits == 2; }
  bool is_name() const { return digits == 0 && value != 0; }
};

Part take_number(std::string_view& text) {
  Part part;
  for (; part.digits < 4 && !text.empty() && is_digit(text.front()); text.remove_prefix(1)) {
    part = {part.value * 10 + (text.front() - '0'), part.digits + 1};
  }
  return part;
}

Part take_part(std::string_view& text) {
  const Part number = take_number(text);
  return number.digits > 0 ? number : Part{take_name(text, kMonths), 0};
}

std::string_view take_separator(std::string_view& text) {
  return take_while(
      text, [](char c) { return c == '-' || c == '/' || c == '.' || c == ' ' || c == ','; });
}

/// The zone's offset from UTC in seconds, if it is all that the text holds.
std::optional<int> parse_zone(std::string_view text) {
  if (!take(text, "Z") && !take(text, "z") && !take(text, "UTC")) take(text, "GMT");
  if (text.empty()) return 0;
  const int sign = take(text, "-") ? -1 : 1;
  if (sign == 1 && !take(text, "+")) return std::nullopt;
  const Part first = take_number(text);
  int hours = first.value;
  int minutes = 0;
  if (first.digits == 4) {
    hours = first.value / 100;
    minutes = first.value % 100;
  } else if (take(text, ":")) {
    minutes = take_number(text).value;
  }
  if (first.digits == 0 || hours > 23 || minutes > 59 || !text.empty()) return std::nullopt;
  return sign * (hours * 3600 + minutes * 60);
}

std::optional<ExactTime> moment_of(Part year, Part month, Part day, ExactTime time) {
  if (year.digits != 2 && year.digits != 4) return std::nullopt;
  if (!day.is_short() || month.digits > 2) return std::nullopt;
  if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;  // as POSIX has it
  const auto date = std::chrono::year(year.value) / month.value / day.value;
  if (!date.ok()) return std::nullopt;
  time.seconds += std::chrono::sys_days(date).time_since_epoch().count() * kDay;
  return time;
}

/// With zeros in front, up to `width` digits.
void append_digits(std::string& text, std::int64_t number, int width) {
  std::array<char, 20> digits{};
  char* first = digits.end();
  for (; number > 0 || width > 0; number /= 10, --width)
    *--first = static_cast<char>('0' + number % 10);
  text.append(first, digits.end() - first);
}

}  // namespace

std::optional<ExactTime> parse_time(std::string_view text) {
  Part hour = take_number(text);
  if (!hour.is_short() || !take(text, ":")) return std::nullopt;
  const Part minute = take_number(text);
  const Part second = take(text, ":") ? take_number(text) : Part{0, 2};
  if (minute.digits != 2 || second.digits != 2) return std::nullopt;

  const bool has_fraction = take(text, ".") || take(text, ",");
  const std::int64_t nanos = has_fraction ? ExactTime::nanos_of(take_while(text, is_digit)) : 0;
  if (!take(text, " ")) take(text, "\u202f");
  if (is_any_of(text.substr(0, 2), {"am", "pm"})) {
    if (hour.value > 12) return std::nullopt;
    hour.value = hour.value % 12 + (lower(text.front()) == 'p' ? 12 : 0);
    text = trim(text.substr(2));
  }
  const std::optional<int> zone = parse_zone(text);
  if (!zone || hour.value > 23 || minute.value > 59 || second.value > 60) return std::nullopt;
  return ExactTime{hour.value * 3600 + minute.value * 60 + second.value - *zone, nanos};
}

Date parse_date(std::string_view text, bool trust_dots) {
  if (take_name(text, kWeekdays) != 0) take_separator(text);
  const Part first = take_part(text);
  const std::string_view separator = take_separator(text);
  const Part second = take_part(text);
  const std::string_view second_separator = take_separator(text);
  const Part third = take_number(text);
  if (separator.empty() || second_separator.empty()) return {};
  const bool named = first.is_name() || second.is_name();
  if (!named && (separator != second_separator || !is_any_of(separator, {"-", "/", "."})))
    return {};
  // 1.2.24 and 10-11-12 are more often versions and codes than dates.
  const bool padded_dots = separator == "." && first.digits == 2 && second.digits == 2;
  if (!named && first.digits != 4 && third.digits != 4 && separator != "/" && !padded_dots)
    return {};

  Date date;
  std::optional<ExactTime> time = ExactTime{};
  constexpr std::size_t kColonAfterHour = 3;
  const bool iso_time =
      text.empty() || (text.find(':') == kColonAfterHour && text.front() != 't' &&
                       text.find_first_not_of("0123456789:.+-Z", 1) == std::string_view::npos);
  if (!text.empty()) {
    if (!take(text, "T") && !take(text, "t") && !take(text, ", ") && !take(text, " ")) return {};
    time = parse_time(trim(text));
    if (!time) return {};
    date.has_time = true;
  }
  if (first.digits == 4) {
    date.iso = iso_time && separator == "-" && second.digits == 2 && third.digits == 2;
    date.day_first = date.month_first = moment_of(first, second, third, *time);
  } else if (named) {
    date.day_first = date.month_first = first.is_name() ? moment_of(third, first, second, *time)
                                                        : moment_of(third, second, first, *time);
  } else {
    date.day_first = moment_of(third, second, first, *time);
    date.month_first =
        trust_dots && separator == "." ? date.day_first : moment_of(third, first, second, *time);
  }
  return date;
}

std::string iso_date(ExactTime moment, bool with_time) {
  if (moment.seconds <= -kFarthest || moment.seconds >= kFarthest)
    return std::to_string(moment.rounded_seconds());
  const std::chrono::sys_seconds second{std::chrono::seconds(moment.seconds)};
  const auto midnight = std::chrono::floor<std::chrono::days>(second);
  const std::chrono::year_month_day date(midnight);
  const int year = static_cast<int>(date.year());

  std::string text = year < 0 ? "-" : "";
  append_digits(text, std::abs(year), 4);
  append_digits(text += '-', static_cast<unsigned>(date.month()), 2);
  append_digits(text += '-', static_cast<unsigned>(date.day()), 2);
  if (!with_time) return text;
  const std::chrono::hh_mm_ss time(second - midnight);
  append_digits(text += 'T', time.hours().count(), 2);
  append_digits(text += ':', time.minutes().count(), 2);
  append_digits(text += ':', time.seconds().count(), 2);
  if (moment.nanos != 0) append_digits(text += '.', moment.nanos, 9);
  if (moment.nanos != 0 && moment.nanos % 1000 == 0) text.resize(text.size() - 3);
  return text;
}

std::string iso_date(double seconds) {
  if (!(std::abs(seconds) < kFarthest)) return std::to_string(seconds);
  constexpr std::int64_t kMicros = 1'000'000;
  const double whole = std::floor(seconds);
  return iso_date(ExactTime::of_ticks(
      std::llround(whole) * kMicros + std::llround((seconds - whole) * kMicros), kMicros));
}

}  // namespace riffle::tabular

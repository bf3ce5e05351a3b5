// Lengths of time, spelled in one way for experiments, command lines and plugins' parameters.
#pragma once

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace riffle {

/// Reads a number and its unit, as in "250ms" or "-1.5 h": ns, us, ms, s, m or min, h, or d. A bare
/// number is in `default_unit`, and is refused without one. The result is the nearest count of
/// nanoseconds within 292 years, so "0.1s" is exactly a tenth of "1s". Only a zero gives 0.
inline std::optional<std::chrono::nanoseconds> parse_signed_duration(
    std::string_view text, std::string_view default_unit = "") {
  using namespace std::chrono_literals;
  using std::chrono::nanoseconds;
  const std::map<std::string_view, nanoseconds> units{{"ns", 1ns},   {"us", 1us}, {"µs", 1us},
                                                      {"ms", 1ms},   {"s", 1s},   {"m", 1min},
                                                      {"min", 1min}, {"h", 1h},   {"d", 24h}};
  std::string packed(text);
  std::erase_if(packed, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
  const int sign = packed.starts_with('-') ? -1 : 1;
  if (sign < 0 || packed.starts_with('+')) packed.erase(0, 1);
  const bool hex = packed.starts_with("0x") || packed.starts_with("0X");
  const auto format = hex ? std::chars_format::hex : std::chars_format::general;
  const char* const end = packed.data() + packed.size();
  long double count = -1;  // a double would lose nanoseconds within months
  const char* const rest = std::from_chars(packed.data() + (hex ? 2 : 0), end, count, format).ptr;
  const auto unit = units.find(rest == end ? default_unit : std::string_view(rest, end));
  if (unit == units.end() || !std::isfinite(count) || std::signbit(count)) return std::nullopt;
  const long double ticks = count * unit->second.count();
  if (ticks >= nanoseconds::max().count()) return sign * nanoseconds::max();
  return sign * std::max(nanoseconds(std::llround(ticks)), count > 0 ? 1ns : 0ns);
}

/// The same, for a length above 0.
inline std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text,
                                                              std::string_view default_unit = "") {
  const auto length = parse_signed_duration(text, default_unit);
  return length && length->count() > 0 ? length : std::nullopt;
}

}  // namespace riffle

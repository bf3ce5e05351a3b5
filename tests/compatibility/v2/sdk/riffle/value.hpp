// Outcomes, and the values that filters read and features produce.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "riffle/abi.h"

namespace riffle {

/// No filter.
inline constexpr int kNone = RIFFLE_NONE;
/// No number: a statistic, cost or selectivity that is not given.
inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// Of a filter or a query. A query is Pending while open, and Blocked if it does not apply or was
/// skipped.
enum class Outcome : std::uint8_t {
  False = RIFFLE_FALSE,
  True = RIFFLE_TRUE,
  Error = RIFFLE_ERROR,
  Pending = RIFFLE_PENDING,
  Blocked = RIFFLE_BLOCKED
};

/// A view of one cell or feature. Its text lives as long as the current item.
class Value {
 public:
  enum class Type : std::uint8_t {
    Missing = RIFFLE_MISSING,
    Bool = RIFFLE_BOOL,
    Integer = RIFFLE_INTEGER,
    Real = RIFFLE_REAL,
    Text = RIFFLE_TEXT,
    Bytes = RIFFLE_BYTES,
    Time = RIFFLE_TIME
  };

  Value() = default;
  explicit Value(const riffle_value& raw) : raw_(raw) {}

  static Value of_bool(bool value) { return Value({RIFFLE_BOOL, value ? 1 : 0, 0, nullptr, 0}); }
  static Value of_integer(std::int64_t value) {
    return Value({RIFFLE_INTEGER, value, 0, nullptr, 0});
  }
  static Value of_real(double value) { return Value({RIFFLE_REAL, 0, value, nullptr, 0}); }
  static Value of_time(double seconds) { return Value({RIFFLE_TIME, 0, seconds, nullptr, 0}); }
  static Value of_text(std::string_view text) { return viewing(RIFFLE_TEXT, text); }
  static Value of_bytes(std::string_view bytes) { return viewing(RIFFLE_BYTES, bytes); }

  Type type() const { return static_cast<Type>(raw_.type); }
  bool missing() const { return type() == Type::Missing; }
  /// Of a Bool or an Integer.
  std::int64_t integer() const { return raw_.integer; }
  /// Of a Text or Bytes; otherwise empty.
  std::string_view text() const {
    return {static_cast<const char*>(raw_.data), static_cast<std::size_t>(raw_.length)};
  }

  /// Any number, a time in seconds, or a text that spells a number.
  std::optional<double> number() const {
    if (type() == Type::Bool || type() == Type::Integer) return static_cast<double>(raw_.integer);
    if (type() == Type::Real || type() == Type::Time) return raw_.real;
    if (type() != Type::Text) return std::nullopt;
    std::string_view digits = text();
    if (digits.starts_with('+')) digits.remove_prefix(1);
    double parsed = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), parsed);
    if (error != std::errc() || end != digits.end() || std::isnan(parsed)) return std::nullopt;
    return parsed;
  }

  const riffle_value& raw() const { return raw_; }

 private:
  static Value viewing(std::int32_t type, std::string_view view) {
    return Value({type, 0, 0, view.data(), std::ssize(view)});
  }

  riffle_value raw_{};
};

}  // namespace riffle

// The grammar of a test: FIELD OPERATOR LITERAL.
#pragma once

#include <cstdint>
#include <optional>
#include <riffle/value.hpp>
#include <string>
#include <string_view>
#include <tabular/comparison.hpp>
#include <tabular/dates.hpp>

namespace riffle::test_filter {

struct Expression {
  /// A comparison's kind comes from its literal.
  enum class Kind : std::uint8_t { Number, Time, Truth, Text, Contains, Matches };

  std::string field;
  Kind kind = Kind::Text;
  tabular::Comparison comparison;
  std::string text;  ///< the literal, without its quotes
  bool quoted = false;
  long double number = 0;  ///< of a Number, with every digit of a 64-bit integer; a Truth as 0 or 1
  tabular::Date date;      ///< of a Time; in quotes it may have two readings
};

/// Throws BadInput.
Expression parse_expression(std::string_view source);

/// Throws BadInput, for a literal that is compared as a date, unless it has one reading.
void require_one_reading(const Expression& expression);

/// "true" or "false", in any letter case.
std::optional<bool> parse_truth(std::string_view text);

}  // namespace riffle::test_filter

#include "numbers.hpp"

#include <array>
#include <charconv>
#include <cstdint>
#include <tuple>

#include "text.hpp"

namespace riffle::tabular {
namespace {

bool take_group_mark(std::string_view& text, char decimal) {
  return take(text, decimal == '.' ? "," : ".") || take(text, " ") || take(text, "'") ||
         take(text, kNoBreakSpace) || take(text, "\u202f") || take(text, "\u2019");
}

/// sign * 0.DIGITS * 10^exponent, with no zero in front of the digits.
struct Spelled {
  explicit Spelled(std::string_view text) {
    const bool negative = take(text, "-");
    take(text, "+");
    digits = take_while(text, is_digit);
    const std::int64_t whole = std::ssize(digits);
    if (take(text, ".")) digits += take_while(text, is_digit);
    int power = 0;
    if (take(text, "e") || take(text, "E")) take(text, "+");
    std::from_chars(text.begin(), text.end(), power);
    const std::size_t zeros = std::min(digits.size(), digits.find_first_not_of('0'));
    digits.erase(0, zeros);
    exponent = whole + power - static_cast<std::int64_t>(zeros);
    sign = digits.empty() ? 0 : negative ? -1 : 1;
  }

  auto magnitude() const {
    return std::tuple(exponent,
                      std::string_view(digits).substr(0, digits.find_last_not_of('0') + 1));
  }

  int sign = 0;
  std::int64_t exponent = 0;
  std::string digits;
};

}  // namespace

std::optional<std::string> plain_number(std::string_view text, char decimal) {
  std::string plain;
  if (take(text, "-") || take(text, "\u2212")) {
    plain = "-";
  } else if (take(text, "+")) {
    plain = "+";
  }

  const std::string_view whole = take_while(text, is_digit);
  plain += whole;
  if (!whole.empty() && whole.size() <= 3 && whole.front() != '0') {
    while (take_group_mark(text, decimal)) {
      const std::string_view group = take_while(text, is_digit);
      if (group.size() != 3) return std::nullopt;
      plain += group;
    }
  }

  std::string_view fraction;
  if (take(text, {&decimal, 1})) {
    fraction = take_while(text, is_digit);
    (plain += '.') += fraction;
  }
  if (whole.empty() && fraction.empty()) return std::nullopt;

  const std::string_view exponent = text;
  if (take(text, "e") || take(text, "E")) {
    if (!take(text, "-")) take(text, "+");
    if (take_while(text, is_digit).empty()) return std::nullopt;
  }
  if (!text.empty()) return std::nullopt;
  return plain += exponent;
}

bool is_number(std::string_view text) { return plain_number(text, '.') || plain_number(text, ','); }

std::string shortest_spelling(double number) {
  std::array<char, 32> digits{};
  return {digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

std::strong_ordering compare_spelled(std::string_view a, std::string_view b) {
  const Spelled left(a);
  const Spelled right(b);
  if (left.sign != right.sign || left.sign == 0) return left.sign <=> right.sign;
  return left.sign > 0 ? left.magnitude() <=> right.magnitude()
                       : right.magnitude() <=> left.magnitude();
}

bool is_print_of(double number, std::string_view text) {
  const int places = std::max(static_cast<int>(Spelled(text).digits.size()) - 1, 0);
  std::array<char, 64> print{};
  const auto [end, error] =
      std::to_chars(print.begin(), print.end(), number, std::chars_format::scientific, places);
  return error == std::errc() && compare_spelled({print.begin(), end}, text) == 0;
}

bool is_missing_mark(std::string_view text) {
  return is_any_of(text, {"na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n"});
}

}  // namespace riffle::tabular

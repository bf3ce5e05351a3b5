#include "numbers.hpp"

#include "text.hpp"

namespace riffle::tabular {
namespace {

bool take_group_mark(std::string_view& text, char decimal) {
  return take(text, decimal == '.' ? "," : ".") || take(text, " ") || take(text, "'") ||
         take(text, kNoBreakSpace) || take(text, "\u202f") || take(text, "\u2019");
}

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

bool is_missing_mark(std::string_view text) {
  return is_any_of(text, {"na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n"});
}

}  // namespace riffle::tabular

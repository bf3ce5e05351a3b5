#include "expression.hpp"

#include <charconv>
#include <riffle/context.hpp>
#include <tabular/text.hpp>

namespace riffle::test_filter {
namespace {

using tabular::quote;
using tabular::take;
using tabular::take_while;
using tabular::trim;
using Kind = Expression::Kind;

bool is_symbol(char c) { return c == '<' || c == '>' || c == '=' || c == '!'; }

template <class Integer>
std::optional<long double> parse_integer(std::string_view text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<long double> parse_number(std::string_view text) {
  if (const auto integer = parse_integer<std::int64_t>(text)) return integer;
  if (const auto integer = parse_integer<std::uint64_t>(text)) return integer;
  return Value::of_text(text).number();
}

class Parser {
 public:
  explicit Parser(std::string_view source) : source_(source), rest_(trim(source)) {}

  Expression parse() {
    Expression expression;
    expression.field = at_quote() ? take_quoted() : take_bare_field();
    if (expression.field.empty()) refuse("it names no column; write it like speed < 50");
    take_operator(expression);

    const bool quoted = expression.quoted = at_quote();
    expression.text = quoted ? take_quoted() : take_while(rest_, [](char c) { return c != ' '; });
    if (!quoted && expression.text.empty()) refuse("a number or a text must follow the operator");
    if (expression.kind == Kind::Text) {
      classify_literal(expression);
    } else if (!quoted) {
      refuse("put the text in quotes, like name contains 'vej'");
    }
    if (!trim(rest_).empty()) {
      refuse(quote(trim(rest_)) +
             " is left over; a test is one comparison, and a query joins several with \"and\"");
    }
    return expression;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw BadInput("cannot read the test " + quote(source_) + ": " + reason, "test");
  }

  bool at_quote() const {
    return rest_.starts_with('\'') || rest_.starts_with('"') || rest_.starts_with('`');
  }

  /// As in SQL, a quote is doubled and a backslash is plain, so patterns need no escaping.
  std::string take_quoted() {
    const std::string_view mark = rest_.substr(0, 1);
    take(rest_, mark);
    std::string text;
    while (true) {
      text += take_while(rest_, [&](char c) { return c != mark.front(); });
      if (!take(rest_, mark)) refuse("a quote is never closed; inside a text, write it twice");
      if (!take(rest_, mark)) return text;
      text += mark;
    }
  }

  std::string take_bare_field() {
    std::size_t end = std::ranges::find_if(rest_, is_symbol) - rest_.begin();
    end = std::min({end, rest_.find(" contains "), rest_.find(" matches ")});
    const std::string_view field = rest_.substr(0, end);
    rest_.remove_prefix(end);
    return std::string(trim(field));
  }

  void take_operator(Expression& expression) {
    rest_ = trim(rest_);
    if (take(rest_, "contains")) {
      expression.kind = Kind::Contains;
    } else if (take(rest_, "matches")) {
      expression.kind = Kind::Matches;
    } else if (const auto comparison = tabular::comparison_named(take_while(rest_, is_symbol))) {
      expression.comparison = *comparison;
    } else {
      refuse("it needs one of < <= == != >= > contains matches, as in speed < 50");
    }
    rest_ = trim(rest_);
  }

  void classify_literal(Expression& expression) const {
    const std::string& text = expression.text;
    if (const auto truth = parse_truth(text)) {
      expression.kind = Kind::Truth;
      expression.number = *truth ? 1 : 0;
    } else if (const tabular::Date date = tabular::parse_date(text)) {
      expression.kind = Kind::Time;
      expression.date = date;
      if (!expression.quoted) require_one_reading(expression);
    } else if (!expression.quoted) {
      const auto number = parse_number(text);
      if (!number) refuse(quote(text) + " is not a number like 12.5; put a text in quotes");
      expression.kind = Kind::Number;
      expression.number = *number;
    }
  }

  std::string_view source_;
  std::string_view rest_;
};

}  // namespace

Expression parse_expression(std::string_view source) { return Parser(source).parse(); }

void require_one_reading(const Expression& expression) {
  if (!expression.date.ambiguous()) return;
  throw BadInput(
      "the date " + quote(expression.text) + " has two readings; write it like '2024-01-31'",
      "test");
}

std::optional<bool> parse_truth(std::string_view text) {
  if (!tabular::is_any_of(text, {"true", "false"})) return std::nullopt;
  return tabular::lower(text.front()) == 't';
}

}  // namespace riffle::test_filter

#include "cleaner.hpp"

#include <utility>

#include "dates.hpp"
#include "numbers.hpp"
#include "records.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

bool has(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }

}  // namespace

Cleaner::Cleaner(const Source& source, const std::vector<std::string>& names,
                 std::optional<char> delimiter)
    : source_(source), delimiter_(delimiter) {
  for (const std::string& name : names) columns_.emplace_back().name = name;
}

void Cleaner::learn(int index, const Cell& cell) {
  Column& column = columns_[index];
  const std::string_view text = trim(cell.text);
  if (column.verbatim || text.empty() || is_missing_mark(text)) return;
  ++column.values;

  const auto with_point = plain_number(text, '.');
  const auto with_comma = plain_number(text, ',');
  if (with_point || with_comma) {
    ++column.numbers;
    if (with_point && with_comma) {
      column.saw_unclear_comma |= has(text, ',');
      column.saw_unclear_point |= has(text, '.');
    } else if (with_point) {
      column.decimal.first = true;
    } else if (has(text, ',')) {  // 192.168.100.200 is no evidence
      column.decimal.second = true;
    }
    if (column.mostly(column.numbers)) {
      decimal_ = {decimal_.first || column.decimal.first, decimal_.second || column.decimal.second};
    }
  } else if (const Date date = parse_date(text, !source_.options.dates)) {
    ++column.dates;
    column.saw_unclear_date |= date.ambiguous();
    if (!date.month_first) order_.first = column.order.first = true;
    if (!date.day_first) order_.second = column.order.second = true;
  }
}

bool Cleaner::in_doubt(int index) const {
  const Column& column = columns_[index];
  if (column.mostly(column.numbers)) {
    return (column.saw_unclear_comma && !uses_point(column, true)) ||
           (column.saw_unclear_point && !uses_point(column, false));
  }
  return column.mostly(column.dates) && column.saw_unclear_date && !puts_day_first(column);
}

bool Cleaner::holds_only_text(int index) const {
  const Column& column = columns_[index];
  return column.verbatim || (!column.mostly(column.numbers) && !column.mostly(column.dates));
}

std::optional<bool> Cleaner::uses_point(const Column& column, bool cell_has_comma) const {
  if (source_.options.decimal) return *source_.options.decimal == ".";
  if (column.decimal.any()) return column.decimal.says_first();
  if (!cell_has_comma && delimiter_ != ';' && !decimal_.second) return true;
  return decimal_.says_first();
}

std::optional<bool> Cleaner::puts_day_first(const Column& column) const {
  if (source_.options.dates) return *source_.options.dates == "day-first";
  return (column.order.any() ? column.order : order_).says_first();
}

/// A short cut for the commonest cells, such as -48.5.
bool Cleaner::is_plain(const Column& column, std::string_view text) const {
  const auto is_plain_sign = [](char c) { return is_digit(c) || c == '.' || c == '-'; };
  return std::ranges::all_of(text, is_plain_sign) && uses_point(column, false).value_or(false);
}

std::optional<std::string> Cleaner::respell_number(const Column& column, std::string_view text,
                                                   std::int64_t line) const {
  auto with_point = plain_number(text, '.');
  auto with_comma = plain_number(text, ',');
  if (with_point == with_comma) return with_point;
  const std::optional<bool> point = uses_point(column, has(text, ','));
  if (point) return *point ? with_point : with_comma;
  if (with_point && with_comma) {
    source_.refuse(line, quote(text) + " in column " + quote(column.name) + " may be " +
                             *with_point + " or " + *with_comma +
                             "; set decimal = \".\" for the first, or \",\" for the second");
  }
  return with_point ? with_point : with_comma;
}

std::optional<std::string> Cleaner::respell_date(const Column& column, std::string_view text,
                                                 std::int64_t line) const {
  const Date date = parse_date(text, !source_.options.dates);
  if (!date || date.iso) return std::nullopt;
  if (date.day_first == date.month_first) return iso_date(date.moment(), date.has_time);
  const std::string subject = quote(text) + " in column " + quote(column.name);
  const std::optional<bool> day_first = puts_day_first(column);
  if (!day_first && date.ambiguous()) {
    source_.refuse(line, subject + " may be " + iso_date(*date.day_first, false) + " or " +
                             iso_date(*date.month_first, false) +
                             "; set dates = \"day-first\" for the first, or \"month-first\" for "
                             "the second");
  }
  if (!day_first) return iso_date(date.moment(), date.has_time);
  const std::optional<ExactTime> moment = *day_first ? date.day_first : date.month_first;
  if (!moment) {
    source_.refuse(line, subject + " is no date with the " + (*day_first ? "day" : "month") +
                             " first, as the others are read; mend it, set \"dates\", or add the "
                             "column to \"verbatim\"");
  }
  return iso_date(*moment, date.has_time);
}

Value Cleaner::clean(int index, const Cell& cell, std::int64_t line) {
  Column& column = columns_[index];
  column.exact.clear();
  if (cell.text.empty() && !cell.quoted) return {};
  if (column.verbatim) return Value::of_text(cell.text);
  const std::string_view text = trim(cell.text);
  if (std::ranges::count(source_.options.missing, text) > 0) return {};
  if (!delimiter_ && !cell.quoted) return Value::of_text(text);  // JSON has one way to write it
  if (!text.empty() && column.values >= std::int64_t{kSampleRows} &&
      std::ranges::all_of(text, is_digit)) {
    return Value::of_text(text);  // the commonest cell has nothing to teach and nothing to mend
  }
  if (column.values < std::int64_t{kSampleRows}) learn(index, cell);

  const bool numbers = column.mostly(column.numbers);
  if (!numbers && !column.mostly(column.dates)) {
    // Spaces in a JSON string are meant.
    if (!delimiter_) return Value::of_text(cell.text);
    return text.empty() && !cell.quoted ? Value() : Value::of_text(text);
  }
  if (text.empty()) return cell.quoted ? Value::of_text(text) : Value();
  if (is_missing_mark(text)) {
    if (!std::exchange(column.told_of_missing, true)) {
      source_.warn(line, "reading " + quote(text) + " in column " + quote(column.name) +
                             " as missing; to keep it, add the column to \"verbatim\"");
    }
    column.exact.put(ExactValue::Kind::Written, text);
    return {};
  }
  // Decimals may first appear after the sample.
  if (numbers && !column.decimal.any()) learn(index, cell);
  if (numbers && is_plain(column, text)) return Value::of_text(text);
  auto respelled = numbers ? respell_number(column, text, line) : respell_date(column, text, line);
  if (!respelled || *respelled == text) return Value::of_text(text);
  column.respelled = std::move(*respelled);
  column.exact.put(ExactValue::Kind::Written, text);
  if (!std::exchange(column.told_of_respelling, true)) {
    source_.warn(
        line, "reading " + quote(text) + " in column " + quote(column.name) + " as " +
                  column.respelled +
                  ", and others likewise; if they are only texts, add the column to \"verbatim\"");
  }
  return Value::of_text(column.respelled);
}

}  // namespace riffle::tabular

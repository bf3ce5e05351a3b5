// One comparison of a column or a feature with a literal. As in SQL's WHERE, a missing value makes
// it false. A value of the wrong kind is an error, never a silent false.
#include <re2/re2.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <array>
#include <riffle/filter.hpp>
#include <tabular/dates.hpp>
#include <tabular/numbers.hpp>
#include <tabular/text.hpp>

#include "expression.hpp"

namespace {

using namespace riffle;
using test_filter::Expression;
using Kind = Expression::Kind;

/// In Unicode's form NFC, since macOS writes "å" as two characters and other systems as one.
std::string_view composed(std::string_view text, std::string& storage) {
  if (tabular::is_ascii(text)) return text;
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* form = icu::Normalizer2::getNFCInstance(status);
  storage.clear();
  icu::StringByteSink<std::string> sink(&storage);
  if (U_SUCCESS(status)) form->normalizeUTF8(0, text, sink, nullptr, status);
  return U_SUCCESS(status) ? storage : text;
}

class Test : public Filter {
  void declare(Declaration& plugin) override {
    plugin.summary = "Compares a column or a feature with a number, a date or a text";
    plugin
        .param("test", source_,
               "Such as speed < 50, road == 'Ringvej', text contains 'jam' or text matches '^RT'")
        .required();
  }

  void open(FieldContext& context) override {
    test_ = test_filter::parse_expression(source_);
    test_.text = std::string(composed(test_.text, storage_));
    if (test_.kind == Kind::Matches) {
      if (!pattern_.emplace(test_.text, RE2::Quiet).ok()) {
        throw BadInput("the pattern " + tabular::quote(test_.text) + " is not valid (" +
                           pattern_->error() + "); write it in RE2's syntax",
                       "test");
      }
    }
    field_ = context.field(test_.field);
  }

  Result evaluate(const Item& /*item*/) override {
    const Value value = field_.read();
    if (value.missing() || (value.type() == Value::Type::Real && std::isnan(*value.number())))
      return false;
    switch (test_.kind) {
      case Kind::Number:
        return compare(value, test_filter::exact_number(value), "a number like -12.5");
      case Kind::Time: return compare(value, time_of(value), "a date like 2024-01-31");
      case Kind::Truth: return compare_truth(value);
      case Kind::Contains: return text_of(value).find(test_.text) != std::string_view::npos;
      case Kind::Matches: return RE2::PartialMatch(text_of(value), *pattern_);
      case Kind::Text: break;
    }
    return tabular::holds(test_.comparison, text_of(value) <=> test_.text);
  }

  Result compare(const Value& value, std::optional<long double> number, const char* expected) {
    if (number) return tabular::holds(test_.comparison, *number <=> test_.number);
    const std::string_view text = text_of(value);
    if (text.empty() || tabular::is_missing_mark(text)) return false;
    return Result::error(tabular::quote(text) + " in " + tabular::quote(test_.field) + " is not " +
                         expected);
  }

  Result compare_truth(const Value& value) {
    if (const auto truth = test_filter::parse_truth(value.text()))
      return compare(value, *truth ? 1 : 0, "");
    const std::optional<double> number = value.number();
    if (number == 0.0 || number == 1.0) return compare(value, number, "");
    // In quotes it is also a plain word, which a column of labels may hold among others.
    if (test_.quoted) return tabular::holds(test_.comparison, text_of(value) <=> test_.text);
    return compare(value, std::nullopt, "true or false");
  }

  static std::optional<double> time_of(const Value& value) {
    if (value.type() == Value::Type::Time) return value.number();
    const tabular::Date date = tabular::parse_date(value.text());
    return date && !date.ambiguous() ? std::optional(date.moment().rounded_seconds())
                                     : std::nullopt;
  }

  std::string_view text_of(const Value& value) {
    switch (value.type()) {
      case Value::Type::Text: return composed(value.text(), storage_);
      case Value::Type::Bool: return value.integer() != 0 ? "true" : "false";
      case Value::Type::Integer: return storage_ = std::to_string(value.integer());
      case Value::Type::Time: return storage_ = tabular::iso_date(*value.number());
      case Value::Type::Real: {
        std::array<char, 32> digits{};
        return storage_.assign(digits.begin(),
                               std::to_chars(digits.begin(), digits.end(), *value.number()).ptr);
      }
      default: return value.text();
    }
  }

  std::string source_;
  Expression test_;
  Field field_;
  std::optional<RE2> pattern_;
  std::string storage_;
};

}  // namespace

RIFFLE_PLUGIN(Test, "test")

// One comparison of a column or a feature with a literal. As in SQL's WHERE, a missing value makes
// it false. A value of the wrong kind is an error, never a silent false.
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <riffle/duration.hpp>
#include <riffle/filter.hpp>
#include <tabular/dates.hpp>
#include <tabular/numbers.hpp>
#include <tabular/text.hpp>

#include "expression.hpp"
#include "pattern.hpp"

namespace {

using namespace riffle;
using test_filter::Expression;
using Kind = Expression::Kind;
using Exact = ExactValue::Kind;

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
    plugin.cheap = true;
    plugin
        .param("test", source_,
               "Such as speed < 50, road == 'Ringvej', text contains 'jam' or text matches '^RT'")
        .required();
  }

  void open(FieldContext& context) override {
    test_ = test_filter::parse_expression(source_);
    test_.text = std::string(composed(test_.text, storage_));
    if (test_.kind == Kind::Matches) pattern_.emplace(test_.text);
    rounded_ = static_cast<double>(test_.number);
    time_of_day_ = tabular::parse_time(test_.text);
    if (const auto length = parse_signed_duration(test_.text))
      duration_ = ExactTime::of_ticks(length->count(), ExactTime::kNanosASecond);
    is_version_ = RE2::FullMatch(test_.text, R"(\d\d\.\d\d\.\d\d)");
    field_ = context.field(test_.field);
  }

  Result evaluate(const Item& /*item*/) override {
    value_ = field_.read();
    if (value_.type() == Value::Type::Real && std::isnan(*value_.number())) return false;
    if (value_.missing() && !finds_missing_mark()) return false;
    switch (test_.kind) {
      case Kind::Number: return compare_number();
      case Kind::Time: return compare_date();
      case Kind::Truth: return compare_truth();
      case Kind::Contains: return written().find(test_.text) != std::string_view::npos;
      case Kind::Matches: return pattern_->found_in(written());
      case Kind::Text: break;
    }
    return compare_text();
  }

  /// A mark such as NA is missing, but can still be looked for.
  bool finds_missing_mark() const {
    const bool looks =
        test_.kind == Kind::Contains || test_.kind == Kind::Matches ||
        (test_.kind == Kind::Text && !test_.comparison.less && !test_.comparison.greater);
    return looks && field_.read_exact().kind() == Exact::Written;
  }

  Result compare_number() {
    const std::optional<double> number = value_.number();
    if (!number) return misfit("a number like -12.5");
    if (counts_ticks() && rounded_ != 0) return duration_error();
    if (*number == rounded_ && std::isfinite(rounded_)) return holds(break_tie());
    // A narrow real equals its shortest spelling. Against any other number, all its digits count.
    if (value_.type() == Value::Type::Real) {
      const ExactValue exact = field_.read_exact();
      if (exact.kind() == Exact::Real) return holds(exact.real() <=> test_.number);
    }
    return holds(*number <=> rounded_);
  }

  /// A column of durations counts ticks, in a unit that the test cannot know.
  bool counts_ticks() {
    if (value_.type() == Value::Type::Real) return false;  // as a feature's is, in seconds
    if (!counts_ticks_) counts_ticks_ = field_.read_exact().kind() == Exact::Duration;
    return *counts_ticks_;
  }

  Result duration_error() const {
    return Result::error(tabular::quote(test_.field) +
                         " holds durations; compare it with one like '90s', or with 0");
  }

  /// The order of two numbers that round to one double.
  std::partial_ordering break_tie() {
    constexpr std::size_t kDigitsOfADouble = 15;
    const ExactValue exact = field_.read_exact();
    if (exact.kind() == Exact::Decimal || exact.kind() == Exact::WideInteger)
      return tabular::compare_spelled(exact.text(), test_.text);
    if (value_.type() == Value::Type::Real || value_.type() == Value::Type::Time)
      return rounded_ <=> test_.number;
    const bool is_text = value_.type() == Value::Type::Text;
    const std::string_view digits =
        is_text ? value_.text() : std::string_view(storage_ = std::to_string(value_.integer()));
    // 0.10000000000000001 in a file is how some programs print 0.1.
    const bool same = std::max(digits.size(), test_.text.size()) <= kDigitsOfADouble ||
                      (is_text && tabular::is_print_of(rounded_, digits) &&
                       tabular::is_print_of(rounded_, test_.text));
    return same ? std::strong_ordering::equal : tabular::compare_spelled(digits, test_.text);
  }

  Result compare_date() {
    const ExactValue exact = field_.read_exact();
    std::optional<ExactTime> moment;
    if (exact.kind() == Exact::Timestamp || exact.kind() == Exact::Date) {
      moment = exact.time();
    } else if (value_.type() == Value::Type::Time) {
      moment = ExactTime::of_number(value_);
    } else {
      const tabular::Date date = tabular::parse_date(value_.text());
      if (date && !date.ambiguous()) moment = date.moment();
      if (test_.quoted && is_text_here(exact, moment.has_value())) return compare_text();
    }
    if (!moment) return misfit("a date like 2024-01-31");
    test_filter::require_one_reading(test_);
    return holds(*moment <=> test_.date.moment());
  }

  /// Whether a quoted literal that looks like a date is a text, against this text.
  bool is_text_here(ExactValue exact, bool reads_as_date) {
    const bool among_texts = exact.kind() == Exact::OnlyText;
    const bool versions =
        is_version_ && written(exact).find_first_not_of("0123456789.") == std::string_view::npos;
    if (test_.comparison.less == test_.comparison.greater)  // == and !=
      return among_texts || versions || (!reads_as_date && !is_blank());
    if (!among_texts) return false;
    if (versions || test_.date.ambiguous()) return true;
    // A date in doubt or in an unknown form, such as 25/Mar/2019, must not be ordered by its
    // digits.
    static const RE2 sorts_as_text(R"((?s)\D*|\d{4}.*|[^\s\d]\S*)");
    return !reads_as_date && RE2::FullMatch(value_.text(), sorts_as_text);
  }

  Result compare_truth() {
    if (const auto truth = test_filter::parse_truth(value_.text()))
      return holds((*truth ? 1.0 : 0.0) <=> rounded_);
    const std::optional<double> number = value_.number();
    if (number == 0.0 || number == 1.0) return holds(*number <=> rounded_);
    // In quotes it is also a plain word, which a column of labels may hold among others.
    return test_.quoted ? compare_text() : misfit("true or false");
  }

  Result compare_text() {
    const ExactValue exact = field_.read_exact();
    if (exact.kind() == Exact::TimeOfDay && time_of_day_)
      return holds(exact.time() <=> *time_of_day_);
    if (exact.kind() == Exact::Duration)
      return duration_ ? holds(exact.time() <=> *duration_) : duration_error();
    if (exact.kind() == Exact::Uuid && tabular::equal_ignoring_case(value_.text(), test_.text))
      return test_.comparison.equal;
    return holds(written(exact) <=> test_.text);
  }

  bool holds(std::partial_ordering order) const { return tabular::holds(test_.comparison, order); }

  bool is_blank() const {
    return value_.type() == Value::Type::Text &&
           (value_.text().empty() || tabular::is_missing_mark(value_.text()));
  }

  Result misfit(const char* expected) {
    const std::string_view text = written();
    if (text.empty() || tabular::is_missing_mark(text)) return false;
    return Result::error(tabular::quote(text) + " in " + tabular::quote(test_.field) + " is not " +
                         expected);
  }

  /// The value as its file has it, or else as a text file would.
  std::string_view written() { return written(field_.read_exact()); }
  std::string_view written(ExactValue exact) {
    if (exact.kind() == Exact::Written || exact.kind() == Exact::WideInteger)
      return composed(exact.text(), storage_);
    switch (value_.type()) {
      case Value::Type::Text: return composed(value_.text(), storage_);
      case Value::Type::Bool: return value_.integer() != 0 ? "true" : "false";
      case Value::Type::Integer: return storage_ = std::to_string(value_.integer());
      case Value::Type::Time:
      case Value::Type::Real:
        if (exact.kind() == Exact::Timestamp) return storage_ = tabular::iso_date(exact.time());
        return storage_ = value_.type() == Value::Type::Time
                              ? tabular::iso_date(*value_.number())
                              : tabular::shortest_spelling(*value_.number());
      default: return value_.text();
    }
  }

  std::string source_;
  Expression test_;
  // What the literal is against each kind of value
  double rounded_ = 0;
  std::optional<ExactTime> time_of_day_;
  std::optional<ExactTime> duration_;
  bool is_version_ = false;  ///< like 10.11.12, which is also a date
  std::optional<test_filter::Pattern> pattern_;

  Field field_;
  std::optional<bool> counts_ticks_;
  Value value_;
  std::string storage_;
};

}  // namespace

RIFFLE_PLUGIN(Test, "test")

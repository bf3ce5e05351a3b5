// Turns an item's visible columns into features: texts, numbers such as a proxy's score, and lists
// of numbers such as an embedding.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <riffle/context.hpp>
#include <vector>

#include "learning/features.hpp"

namespace riffle::learned {

/// Where a number stands among the latest of its kind, whatever their unit, skew or outliers.
class Ranker {
 public:
  /// Above 0 and below 1.
  double rank(double value) {
    if (latest_.size() < kKept) latest_.emplace_back();
    latest_[seen_++ % kKept] = value;
    if (seen_ >= next_sort_) {
      sorted_ = latest_;
      std::ranges::sort(sorted_);
      next_sort_ = seen_ + sorted_.size() / 2;
    }
    const auto equal = std::ranges::equal_range(sorted_, value);
    const auto below = static_cast<double>(equal.begin() - sorted_.begin());
    return (below + 0.5 * static_cast<double>(equal.size() + 1)) /
           static_cast<double>(sorted_.size() + 1);
  }

 private:
  static constexpr std::size_t kKept = 1024;

  std::vector<double> latest_;
  std::vector<double> sorted_;
  std::size_t seen_ = 0;
  std::size_t next_sort_ = 0;
};

class Columns {
 public:
  Columns() = default;
  /// `rows` is a power of two.
  Columns(const FieldContext& run, std::size_t rows) : rows_(rows), hasher_(rows) {
    for (const char* name : run.column_names())
      columns_.push_back({run.field(name), common::scramble(columns_.size())});
  }

  learning::Features read() {
    learning::Features x;
    for (Column& column : columns_) {
      const Value value = column.field.read();
      if (const auto number = value.number(); number && !std::isnan(*number)) {
        add_scalar(column, *number, x);
      } else if (value.missing() || number) {
        x.numbers.push_back({row(column.salt - 1), 1});
      } else if (read_list(column.field, value)) {
        for (std::size_t i = 0; i < list_.size(); ++i) add_number(column, i, list_[i], x);
      } else if (value.type() == Value::Type::Text) {
        hasher_.add(value.text(), x, column.salt);
      }
    }
    // Many numbers together move a score no faster than a few.
    const auto count = static_cast<float>(x.numbers.size());
    for (auto& number : x.numbers) number.value *= std::min(1.0F, std::sqrt(kFewNumbers / count));
    x.numbers.push_back({row(kConstantKey), 1});
    return x;
  }

 private:
  static constexpr std::size_t kMostElements = 4096;
  static constexpr float kFewNumbers = 4;
  static constexpr double kLogitDeviation = 1.81;
  static constexpr std::uint64_t kConstantKey = 1ULL << 32;

  struct Column {
    Field field;
    std::uint64_t salt;
    std::vector<Ranker> rankers{};  ///< one for each element
  };

  std::uint32_t row(std::uint64_t key) const {
    return static_cast<std::uint32_t>(common::scramble(key) & (rows_ - 1));
  }

  /// Returns its standard score.
  double add_number(Column& column, std::size_t element, double value, learning::Features& x) {
    if (element >= column.rankers.size()) column.rankers.resize(element + 1);
    if (std::isnan(value)) return 0;
    const double rank = column.rankers[element].rank(value);
    const double standard = std::log(rank / (1 - rank)) / kLogitDeviation;
    x.numbers.push_back({row(column.salt + element), static_cast<float>(standard)});
    return standard;
  }

  /// With its band as a feature too, since matches may lie in the middle or at both ends.
  void add_scalar(Column& column, double value, learning::Features& x) {
    const auto band = static_cast<std::int64_t>(std::floor(3 * add_number(column, 0, value, x)));
    x.numbers.push_back({row(column.salt + 2 * kMostElements + band), 1});
  }

  /// A typed list of numbers, or a text such as [0.1, 0.2] or [0.1 0.2], as a CSV holds one.
  bool read_list(const Field& field, const Value& value) {
    list_.clear();
    bool numbers = true;
    const auto add = [&](std::optional<double> number) {
      numbers = numbers && number.has_value();
      if (numbers && list_.size() < kMostElements) list_.push_back(*number);
    };
    using Kind = ExactValue::Kind;
    std::string_view text = value.text();
    if (const ExactValue exact = field.read_exact(); exact.kind() == Kind::List) {
      exact.for_each([&](ExactValue element) {
        if (element.kind() == Kind::Real) return add(element.real());
        if (element.kind() == Kind::Integer) return add(static_cast<double>(element.integer()));
        add(element.kind() == Kind::None ? std::optional(kUnknown) : std::nullopt);
      });
    } else if (text.starts_with('[') && text.ends_with(']')) {
      for (text = text.substr(1, text.size() - 2); numbers && !text.empty();) {
        const std::size_t length = std::min(text.find_first_of(", \r\n"), text.size());
        if (length > 0) add(Value::of_text(text.substr(0, length)).number());
        text.remove_prefix(std::min(length + 1, text.size()));
      }
    }
    return numbers && !list_.empty();
  }

  std::size_t rows_ = 0;
  learning::WordHasher hasher_;
  std::vector<Column> columns_;
  std::vector<double> list_;
};

}  // namespace riffle::learned

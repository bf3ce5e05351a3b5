// Learns how each column spells its numbers and dates, and respells them the way programs do,
// with the file's spelling as the exact form. Cells stay text, so a column never has a type that a
// later row could break.
#pragma once

#include <optional>
#include <riffle/exact_value.hpp>
#include <string>
#include <vector>

#include "record.hpp"
#include "source.hpp"

namespace riffle::tabular {

class Cleaner {
 public:
  Cleaner(const Source& source, const std::vector<std::string>& names,
          std::optional<char> delimiter);

  void keep_verbatim(int index) { columns_[index].verbatim = true; }
  /// Takes the cell as evidence of its column's kind and spelling.
  void learn(int index, const Cell& cell);
  /// Whether the column has shown a number or a date with two readings, and nothing to choose by.
  bool in_doubt(int index) const;
  bool holds_only_text(int index) const;

  /// Valid until the column's next cell. Refuses one that has two readings.
  Value clean(int index, const Cell& cell, std::int64_t line);
  /// Of the column's last cell.
  ExactValue exact(int index) const { return columns_[index].exact.view(); }

 private:
  /// Which of two conventions the cells have shown.
  struct Evidence {
    bool first = false;   ///< a decimal point; the day first
    bool second = false;  ///< a decimal comma; the month first

    bool any() const { return first || second; }
    std::optional<bool> says_first() const {
      return first != second ? std::optional(first) : std::nullopt;
    }
  };

  struct Column {
    std::string name;
    bool verbatim = false;
    std::int64_t values = 0;
    std::int64_t numbers = 0;
    std::int64_t dates = 0;
    Evidence decimal;
    Evidence order;
    bool saw_unclear_comma = false;  ///< 1,234
    bool saw_unclear_point = false;  ///< 1.234
    bool saw_unclear_date = false;
    bool told_of_respelling = false;
    bool told_of_missing = false;
    std::string respelled;
    ExactBuilder exact;

    bool mostly(std::int64_t count) const { return count > 0 && 2 * count >= values; }
  };

  std::optional<bool> uses_point(const Column& column, bool cell_has_comma) const;
  std::optional<bool> puts_day_first(const Column& column) const;
  bool is_plain(const Column& column, std::string_view text) const;
  std::optional<std::string> respell_number(const Column& column, std::string_view text,
                                            std::int64_t line) const;
  std::optional<std::string> respell_date(const Column& column, std::string_view text,
                                          std::int64_t line) const;

  const Source& source_;
  std::optional<char> delimiter_;
  std::vector<Column> columns_;
  // Of the whole file, for a column that has none of its own.
  Evidence decimal_;
  Evidence order_;
};

}  // namespace riffle::tabular

// What the reader of every format offers.
#pragma once

#include <optional>
#include <riffle/batch.hpp>
#include <vector>

#include "source.hpp"

namespace riffle::tabular {

/// Rows on their way into a batch.
struct Rows {
  std::vector<ColumnBuilder> columns;  ///< after a refusal, these may hold more than `count`
  std::int64_t count = 0;
  std::size_t bytes = 0;
};

class Reader {
 public:
  virtual ~Reader() = default;

  /// Those of a text file are all Text.
  virtual const std::vector<Column>& columns() const = 0;
  /// Call it once, before the first row, with the columns that will be read.
  virtual void select(const std::vector<int>& columns) = 0;
  /// The number of rows, if the file states it.
  virtual std::optional<std::int64_t> length() const { return std::nullopt; }

  /// Moves to the next row.
  virtual Read next(Deadline deadline) = 0;
  /// Of the current row, and valid until the next.
  virtual Value cell(int column) = 0;
  /// The exact form of what cell() last gave for this column, if it has one.
  virtual ExactValue exact(int column) const = 0;
  /// In place of next() and cell(): adds one whole row or more. Those before a bad one are kept.
  virtual Read add_to(Rows& rows, Deadline deadline) = 0;
  /// Whether the column's cells are texts even where they look like dates.
  virtual bool holds_only_text(int column) const = 0;
  /// Where the current row starts. In Parquet, the row's number.
  virtual std::int64_t line() const = 0;
};

}  // namespace riffle::tabular

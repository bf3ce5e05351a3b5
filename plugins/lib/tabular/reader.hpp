// Reads a table row by row: CSV, TSV, JSON Lines or Parquet; compressed or not; a file or a pipe.
// Whatever is wrong with the input is thrown as BadInput, with the file and the line.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <riffle/batch.hpp>
#include <string>
#include <vector>

#include "source.hpp"

namespace riffle::tabular {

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
  /// Where the current row starts. In Parquet, the row's number.
  virtual std::int64_t line() const = 0;
};

/// The source must outlive the reader. On a pipe, this waits for the first row.
std::unique_ptr<Reader> open_table(const Source& source);

/// The column with this name, or else with this name in another letter case. If there is none,
/// refuses the parameter that asked for it.
int find_column(const Source& source, const std::vector<Column>& columns, const std::string& name,
                const std::string& parameter);

}  // namespace riffle::tabular

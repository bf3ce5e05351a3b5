// Reads a table row by row: CSV, TSV, JSON Lines or Parquet; compressed or not; a file or a pipe.
// Whatever is wrong with the input is thrown as BadInput, with the file and the line.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rows.hpp"

namespace riffle::tabular {

/// The source must outlive the reader. On a pipe, this waits for the first row.
std::unique_ptr<Reader> open_table(const Source& source);

/// The column with this name, or else with this name in another letter case. If there is none,
/// refuses the parameter that asked for it.
int find_column(const Source& source, const std::vector<Column>& columns, const std::string& name,
                const std::string& parameter);

}  // namespace riffle::tabular

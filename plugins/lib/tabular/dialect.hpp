// Finds the delimiter and the header in the first lines of a file.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "csv.hpp"

namespace riffle::tabular {

struct Dialect {
  CsvSyntax syntax;
  std::size_t header_offset = 0;  ///< the bytes before it are titles, notes and empty lines
};

/// Chooses the delimiter that gives most rows the same width, unless one is given.
Dialect detect_dialect(std::string_view sample, bool at_end, std::optional<char> delimiter,
                       bool quotes);

}  // namespace riffle::tabular

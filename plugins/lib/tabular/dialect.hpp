// Finds the delimiter and the header in the first lines of a file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "csv.hpp"

namespace riffle::tabular {

/// A figure is a number or a date. Nothing is a blank, or a mark such as NA.
enum class CellKind : std::uint8_t { Nothing, Figure, Word };
CellKind kind_of(const Cell& cell);

/// What the experiment has settled.
struct DialectHints {
  std::optional<char> delimiter;
  bool quotes = true;
  bool starts_with_header = false;
  bool has_header = true;
  bool short_rows = false;
};

struct Dialect {
  CsvSyntax syntax;
  std::size_t header_offset = 0;  ///< the bytes before it are titles, notes and empty lines
  /// A later row that may as well be the header, if nothing in the sample decides.
  std::optional<std::size_t> rival_offset;
  bool rival_ends_sample = false;  ///< so the next row may decide
  std::size_t widest = 1;          ///< the most cells in a row of the sample
};

/// Chooses the delimiter that gives most rows the same width, unless one is given.
Dialect detect_dialect(std::string_view sample, bool at_end, const DialectHints& hints);

}  // namespace riffle::tabular

// Splits delimited text into cells (RFC 4180, and what spreadsheets and people make of it).
// Arrow's CSV reader is not used: it waits for a whole block, which a live pipe may never fill,
// and it cannot say on which line a bad row starts.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "record.hpp"

namespace riffle::tabular {

/// The delimiter of a table with one column.
inline constexpr char kNoDelimiter = '\n';

struct CsvSyntax {
  char delimiter = ',';
  bool quotes = true;
};

/// A row has more cells than the limit.
class TooWide : public Malformed {
 public:
  using Malformed::Malformed;
};

/// Reads the first row of `text` and returns its length, or nothing if the row is not complete.
/// `at_end` says that no more text will come. Throws Malformed.
std::optional<std::size_t> split_row(std::string_view text, bool at_end, CsvSyntax syntax,
                                     std::vector<Cell>& cells);

bool is_blank(const Cell& cell);

}  // namespace riffle::tabular

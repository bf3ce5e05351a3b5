#include "dialect.hpp"

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "dates.hpp"
#include "numbers.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

constexpr std::size_t kRowsExamined = 100;

struct RowShape {
  std::size_t offset = 0;
  int width = 0;
  int filled = 0;
  int figures = 0;  ///< numbers and dates
};

/// Of the rows that are not empty, up to the first that this syntax cannot read.
std::vector<RowShape> shapes_of(std::string_view sample, bool at_end, CsvSyntax syntax) {
  std::vector<RowShape> rows;
  std::vector<Cell> cells;
  for (std::size_t offset = 0; rows.size() < kRowsExamined;) {
    std::optional<std::size_t> length;
    try {
      length = split_row(sample.substr(offset), at_end, syntax, cells);
    } catch (const Malformed&) {
      break;
    }
    if (!length) break;
    RowShape row{offset, static_cast<int>(cells.size())};
    for (const Cell& cell : cells) {
      const std::string_view text = trim(cell.text);
      row.filled += text.empty() ? 0 : 1;
      row.figures += is_number(text) || parse_date(text) ? 1 : 0;
    }
    // pandas and R give their index column no name.
    if (row.filled > 0 && is_blank(cells.front())) ++row.filled;
    if (row.filled > 0) rows.push_back(row);
    offset += *length;
  }
  return rows;
}

/// How many rows have the commonest width, and that width. Several cells win a tie with one.
std::pair<int, int> commonest_width(std::span<const RowShape> rows) {
  std::map<int, int> counts;
  for (const RowShape& row : rows) ++counts[row.width];
  std::pair best{0, 1};
  for (const RowShape& row : rows) {
    const int count = counts[row.width];
    if (count > best.first || (count == best.first && best.second == 1)) best = {count, row.width};
  }
  return best;
}

/// The first of the fullest rows of words above the figures. A title fills fewer cells.
const RowShape& header_of(std::span<const RowShape> rows, int width) {
  const int full = std::min(width, std::ranges::max(rows, {}, &RowShape::filled).filled);
  const RowShape* best = nullptr;
  for (const RowShape& row : rows) {
    if (row.filled >= full && (row.figures == 0 || best == nullptr)) return row;
    if (row.filled >= full) break;
    const bool fuller = best == nullptr || row.filled > best->filled;
    if (row.figures == 0 && 2 * row.filled > full && fuller) best = &row;
  }
  return best != nullptr ? *best : rows.front();
}

}  // namespace

Dialect detect_dialect(std::string_view sample, bool at_end, std::optional<char> delimiter,
                       bool quotes) {
  Dialect best{{delimiter.value_or(kNoDelimiter), quotes}};
  std::pair best_score{0, 0};
  // The comma comes last and so loses a tie, as it also occurs in numbers and in prose.
  for (const char candidate : delimiter ? std::string(1, *delimiter) : "\t;|,") {
    const CsvSyntax syntax{candidate, quotes};
    const std::vector<RowShape> rows = shapes_of(sample, at_end, syntax);
    if (rows.empty()) continue;
    std::pair score = commonest_width(rows);
    if (score.second == 1) score = {0, rows.front().width};  // a header over short rows, at best
    if (score.second == 1 || score <= best_score) continue;
    const RowShape& header = header_of(rows, score.second);
    // "speed" over "1,5" is one column with decimal commas, not a title over a header.
    if (!delimiter && rows.front().width == 1 && header.figures == header.width) continue;
    best = {syntax, header.offset};
    best_score = score;
  }
  return best;
}

}  // namespace riffle::tabular

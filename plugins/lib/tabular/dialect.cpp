#include "dialect.hpp"

#include <map>
#include <utility>
#include <vector>

#include "dates.hpp"
#include "limits.hpp"
#include "numbers.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

constexpr std::size_t kRowsExamined = 100;

struct RowShape {
  std::size_t offset = 0;
  bool after_gap = false;       ///< an empty row is above it
  bool is_note = false;         ///< it starts like a comment, or is a spreadsheet's "sep=;"
  std::vector<CellKind> kinds;  ///< of its cells
  std::size_t filled = 0;
  std::size_t reach = 0;  ///< up to its last filled cell

  std::size_t width() const { return kinds.size(); }
  std::size_t figures() const { return std::ranges::count(kinds, CellKind::Figure); }
};

using Shapes = std::vector<RowShape>;

/// Of the rows that are not empty, up to the first that this syntax cannot read.
Shapes shapes_of(std::string_view sample, bool at_end, CsvSyntax syntax) {
  Shapes rows;
  std::vector<Cell> cells;
  bool after_gap = false;
  for (std::size_t offset = 0; rows.size() < kRowsExamined;) {
    const std::string_view rest = sample.substr(offset);
    std::optional<std::size_t> length;
    try {
      length = split_row(rest, at_end, syntax, cells);
    } catch (const TooWide&) {
      // It still speaks for this delimiter, or the whole line would pass for one name.
      cells.assign(kMaxColumns + 1, {"x"});
      length = std::min(rest.find_first_of("\r\n"), rest.size());
    } catch (const Malformed&) {
      break;
    }
    if (!length) break;
    const std::string& start = cells.front().text;
    RowShape row{offset, after_gap, start.starts_with('#') || start.starts_with("sep="), {}};
    for (const Cell& cell : cells) {
      row.kinds.push_back(kind_of(cell));
      if (is_blank(cell)) continue;
      ++row.filled;
      row.reach = row.width();
    }
    after_gap = row.filled == 0;
    if (!after_gap) rows.push_back(std::move(row));
    offset += *length;
  }
  return rows;
}

/// How many rows have the commonest width, and that width. Several cells win a tie with one.
std::pair<int, std::size_t> commonest_width(const Shapes& rows) {
  std::map<std::size_t, int> counts;
  for (const RowShape& row : rows) ++counts[row.width()];
  std::pair<int, std::size_t> best{0, 1};
  for (const RowShape& row : rows) {
    const int count = counts[row.width()];
    if (count > best.first || (count == best.first && best.second == 1))
      best = {count, row.width()};
  }
  return best;
}

/// Whether the row has no figure, and has a word over a column of nothing but figures.
bool heads_figures(Shapes::const_iterator row, const Shapes& rows) {
  if (row->figures() > 0) return false;
  for (std::size_t column = 0; column < row->width(); ++column) {
    const auto below = [&](CellKind kind) {
      return std::any_of(row + 1, rows.end(), [&](const RowShape& other) {
        return column < other.width() && other.kinds[column] == kind;
      });
    };
    if (row->kinds[column] == CellKind::Word && below(CellKind::Figure) && !below(CellKind::Word))
      return true;
  }
  return false;
}

/// The header is the first row that could name the columns, and the rows above it are skipped only
/// if something shows that they are no part of the table. Nothing, if the table has one column.
std::optional<Dialect> locate_header(const Shapes& rows, std::size_t width,
                                     const DialectHints& hints) {
  const std::size_t full = std::min(width, std::ranges::max(rows, {}, &RowShape::filled).filled);
  const std::size_t reach = std::min(width, std::ranges::max(rows, {}, &RowShape::reach).reach);
  const auto is_full = [&](const RowShape& row) { return row.filled >= full; };
  const auto could_name = [&](const RowShape& row) {
    const bool mostly_words = row.width() >= width && row.figures() == 0 && 2 * row.filled > full;
    return is_full(row) || row.reach >= reach || mostly_words;
  };
  const auto choose = [&](auto row) { return Dialect{{}, row->offset, std::nullopt}; };
  const auto doubt = [&](auto row, auto rival) {
    return Dialect{{}, row->offset, rival->offset, rival + 1 == rows.end()};
  };

  const auto first = rows.begin();
  const bool may_be_one_column = !hints.delimiter && first->width() == 1 && !is_full(*first);
  if (hints.starts_with_header && may_be_one_column) return std::nullopt;
  if (hints.starts_with_header || !hints.has_header || width > kMaxColumns) {
    return choose(width > kMaxColumns ? std::ranges::find_if(rows, is_full) : first);
  }

  const auto header = std::ranges::find_if(rows, could_name);
  // "speed" over "1,5" is one column with decimal commas, not a title over a header.
  if (may_be_one_column && header->figures() == header->width()) return std::nullopt;
  // A header with unnamed columns looks like a title, or a row of group names, over a full one.
  if (const auto fuller = std::ranges::find_if(rows, is_full); fuller != header) {
    const bool heads = heads_figures(fuller, rows);
    if (heads && fuller->after_gap) return choose(fuller);
    if (heads || (fuller->after_gap && fuller->figures() == 0)) return doubt(header, fuller);
  }
  if (std::ranges::all_of(first, header, &RowShape::is_note) || heads_figures(header, rows))
    return choose(header);
  // "tags" over "red;blue" and "green" can only be one column.
  const auto is_ragged = [&](const RowShape& row) { return row.width() != width; };
  if (may_be_one_column && !hints.short_rows && std::any_of(header, rows.end(), is_ragged))
    return std::nullopt;
  return header->after_gap ? choose(header) : doubt(first, header);
}

}  // namespace

CellKind kind_of(const Cell& cell) {
  const std::string_view text = trim(cell.text);
  if (text.empty() || is_missing_mark(text)) return CellKind::Nothing;
  const bool figure = is_number(text) || is_any_of(text, {"inf", "-inf"}) || parse_date(text);
  return figure ? CellKind::Figure : CellKind::Word;
}

Dialect detect_dialect(std::string_view sample, bool at_end, const DialectHints& hints) {
  Dialect best{{hints.delimiter.value_or(kNoDelimiter), hints.quotes}, 0, std::nullopt};
  std::pair<int, std::size_t> best_score{0, 0};
  // The comma comes last and so loses a tie, as it also occurs in numbers and in prose.
  for (const char candidate : hints.delimiter ? std::string(1, *hints.delimiter) : "\t;|,") {
    const CsvSyntax syntax{candidate, hints.quotes};
    const Shapes rows = shapes_of(sample, at_end, syntax);
    if (rows.empty()) continue;
    std::pair score = commonest_width(rows);
    if (score.second == 1) score = {0, rows.front().width()};  // a header over short rows, at best
    if (score.second == 1 || score <= best_score) continue;
    const std::optional<Dialect> found = locate_header(rows, score.second, hints);
    if (!found) continue;
    best = *found;
    best.syntax = syntax;
    best.widest = std::ranges::max(rows, {}, &RowShape::width).width();
    best_score = score;
  }
  return best;
}

}  // namespace riffle::tabular

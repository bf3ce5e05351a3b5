#include "csv.hpp"

#include "limits.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

bool ends_cell(char c, char delimiter) { return c == delimiter || c == '\n' || c == '\r'; }

enum class Quoted { Yes, No, Incomplete };

/// Takes a cell in quotes, if that is what the text starts with.
Quoted take_quoted(std::string_view& text, bool at_end, char delimiter, std::string& cell) {
  const auto is_padding = [&](char c) { return c == ' ' && delimiter != ' '; };
  std::string_view rest = text;
  take_while(rest, is_padding);
  if (!take(rest, "\"")) return Quoted::No;

  cell.clear();
  while (true) {
    const std::size_t close = rest.find('"');
    if (close == std::string_view::npos) {
      if (!at_end) return Quoted::Incomplete;
      throw Malformed(
          "a quote opens in this row and never closes; the file may be cut short, or if its "
          "quotes are plain text, set quotes = false");
    }
    cell += rest.substr(0, close);
    rest.remove_prefix(close + 1);
    if (!take(rest, "\"")) break;
    cell += '"';
  }
  take_while(rest, is_padding);
  if (rest.empty() || ends_cell(rest.front(), delimiter)) {
    text = rest;
    return Quoted::Yes;
  }
  // In `"Hello" she said` the quotes are plain text, and the cell's end is in no doubt.
  if (std::ranges::none_of(cell, [&](char c) { return ends_cell(c, delimiter); }))
    return Quoted::No;
  throw Malformed("text follows the closing quote of " + quote(cell) +
                  "; write a quote inside a cell twice, or if the file's quotes are plain text, "
                  "set quotes = false");
}

}  // namespace

std::optional<std::size_t> split_row(std::string_view text, bool at_end, CsvSyntax syntax,
                                     std::vector<Cell>& cells) {
  if (text.empty()) return std::nullopt;
  std::string_view rest = text;
  for (std::size_t count = 1; count <= kMaxColumns; ++count) {
    if (cells.size() < count) cells.emplace_back();
    Cell& cell = cells[count - 1];
    const Quoted quoted =
        syntax.quotes ? take_quoted(rest, at_end, syntax.delimiter, cell.text) : Quoted::No;
    if (quoted == Quoted::Incomplete) return std::nullopt;
    cell.quoted = quoted == Quoted::Yes;
    if (!cell.quoted) {
      cell.text = take_while(rest, [&](char c) { return !ends_cell(c, syntax.delimiter); });
    }
    if (rest.empty() && !at_end) return std::nullopt;
    if (rest.empty() || take(rest, "\n") || take(rest, "\r\n") || take(rest, "\r")) {
      cells.resize(count);
      return text.size() - rest.size();
    }
    rest.remove_prefix(1);
  }
  throw TooWide("the row has more than " + std::to_string(kMaxColumns) +
                " cells, which is the limit on columns; save fewer, or check that the file has a "
                "row a line");
}

bool is_blank(const Cell& cell) { return trim(cell.text).empty(); }

}  // namespace riffle::tabular

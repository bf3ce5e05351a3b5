// The rows of a CSV or TSV file, under its header.
#include <set>
#include <utility>

#include "csv.hpp"
#include "dialect.hpp"
#include "records.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

std::optional<char> given_delimiter(const Options& options) {
  if (!options.delimiter) return std::nullopt;
  if (is_any_of(*options.delimiter, {"\\t", "tab"})) return '\t';
  if (options.delimiter->size() != 1 || is_any_of(*options.delimiter, {"\"", "\n", "\r"})) {
    throw BadInput("a delimiter is one ASCII character, such as \";\" or \"\\t\"", "delimiter");
  }
  return options.delimiter->front();
}

/// Those that are ended and not empty.
int count_lines(std::string_view text) {
  int lines = 0;
  bool filled = false;
  for (const char c : text) {
    const bool ends = c == '\n' || c == '\r';
    lines += ends && filled ? 1 : 0;
    filled = !ends;
  }
  return lines;
}

class CsvRecords : public Records {
 public:
  CsvRecords(const Source& source, std::unique_ptr<TextInput> input)
      : source_(source), input_(std::move(input)) {
    const Dialect dialect = find_table();
    Record first;
    if (next_filled(first, kForever) == Read::End) {
      source_.refuse(0, "there is no row; check that the export succeeded");
    }
    if (std::ranges::any_of(first.cells, [](const Cell& cell) {
          return cell.text.find('\0') != std::string::npos;
        }))
      source_.refuse(first.line, "this is not text; save the table as CSV, JSON Lines or Parquet");
    if (source.options.header) {
      if (!source.options.header_line) check_is_header(first);
      name_columns(first);
      return;
    }
    named_width_ = std::max(first.cells.size(), source.options.short_rows ? dialect.widest : 0);
    while (names_.size() < named_width_) names_.push_back("column" + std::to_string(names_.size()));
    first_row_ = std::move(first);
  }

  const std::vector<std::string>& names() const override { return names_; }
  std::optional<char> delimiter() const override { return syntax_.delimiter; }

  Read next(Record& record, Deadline deadline) override {
    if (first_row_) {
      record = *std::exchange(first_row_, std::nullopt);
    } else if (const Read status = next_filled(record, deadline); status != Read::Ready) {
      return status;
    }
    if (record.cells.size() != names_.size()) check_width(record);
    // Where every cell is in quotes, "" is the only way to write no value.
    if (std::ranges::all_of(record.cells, &Cell::quoted)) {
      for (Cell& cell : record.cells) cell.quoted = false;
    }
    record.cells.resize(names_.size());
    return Read::Ready;
  }

 private:
  /// Moves past any title.
  Dialect find_table() {
    const Options& options = source_.options;
    std::vector<Cell> cells;
    const auto skip_line = [&](std::string_view text, bool at_end) {
      return split_row(text, at_end, {kNoDelimiter, false}, cells);
    };
    while (input_->line() < options.header_line.value_or(1) &&
           input_->take(kForever, skip_line) == Read::Ready) {
    }
    // No answer is due before the first row of data, so even a pipe can be made to wait for that.
    const int lines_due = options.header ? 2 : 1;
    while (count_lines(input_->text()) < lines_due && input_->extend(kForever) == Read::Ready) {
    }
    const Deadline deadline = soon();
    while (input_->text().size() < kSampleBytes && count_lines(input_->text()) < 100 &&
           input_->can_extend() && input_->extend(deadline) == Read::Ready) {
    }

    const DialectHints hints{given_delimiter(options), options.quotes,
                             options.header && options.header_line, options.header,
                             options.short_rows};
    Dialect dialect;
    do {
      dialect = detect_dialect(input_->text(), input_->at_end(), hints);
    } while (dialect.rival_ends_sample && input_->text().size() < kSampleBytes &&
             input_->extend(kForever) == Read::Ready);
    syntax_ = dialect.syntax;

    const std::string_view above = input_->text().substr(0, dialect.header_offset);
    const bool has_text = above.find_first_not_of(" \t\r\n,;|") != std::string_view::npos;
    input_->consume(dialect.header_offset);
    if (dialect.rival_offset) refuse_rivals(*dialect.rival_offset - dialect.header_offset);
    if (has_text) {
      source_.warn(input_->line(),
                   "taking the column names from this line and skipping those above; if that is "
                   "wrong, set \"header_line\"");
    }
    return dialect;
  }

  [[noreturn]] void refuse_rivals(std::size_t distance) {
    const std::int64_t line = input_->line();
    input_->consume(distance);
    source_.refuse(line,
                   "the column names may be on this line, or it may be a title over those on "
                   "a later one; set header_line = " +
                       std::to_string(line) + " or header_line = " +
                       std::to_string(input_->line()) + ", or header = false if there are none");
  }

  void check_is_header(const Record& row) const {
    const auto is = [](CellKind kind) {
      return [kind](const Cell& cell) { return kind_of(cell) == kind; };
    };
    if (std::ranges::none_of(row.cells, is(CellKind::Figure))) return;
    const std::string remedy =
        "; set header = false if it is data, or header_line = " + std::to_string(row.line) +
        " if it names the columns";
    // pandas and R give their index column no name.
    const bool has_index = is_blank(row.cells.front());
    if (std::ranges::none_of(row.cells, is(CellKind::Word)) && !has_index)
      source_.refuse(row.line, "this line has only numbers or dates" + remedy);
    source_.warn(row.line, "taking a line with numbers or dates as the header" + remedy);
  }

  void name_columns(const Record& header) {
    std::set<std::string> taken;
    for (const Cell& cell : header.cells) {
      std::string name(trim(cell.text));
      const std::string position = std::to_string(names_.size() + 1);
      if (name.empty()) {
        name = "column " + position;
      } else {
        named_width_ = names_.size() + 1;
      }
      while (!taken.insert(name).second) {
        const std::string repeated = name;
        (name += ' ') += position;
        source_.warn(header.line, "a second column is called " + quote(repeated) +
                                      "; its name here is " + quote(name));
      }
      names_.push_back(std::move(name));
    }
  }

  Read next_filled(Record& record, Deadline deadline) {
    while (true) {
      record.line = input_->line();
      const Read status = input_->take(deadline, [&](std::string_view text, bool at_end) {
        return split_row(text, at_end, syntax_, record.cells);
      });
      if (status != Read::Ready) return status;
      if (!std::ranges::all_of(record.cells, is_blank)) break;
      // This is how a table of one column writes a row with no value.
      if (names_.size() == 1 && record.cells.front().quoted) break;
      // Not the second half of a CRLF that arrived in two pieces.
      if (first_empty_line_ == 0 && !names_.empty() && input_->line() > record.line) {
        first_empty_line_ = record.line;
      }
    }
    if (first_empty_line_ > 0 && !std::exchange(told_of_empty_, true)) {
      source_.warn(first_empty_line_, "skipping this and any other empty row; they are not items");
    }
    return Read::Ready;
  }

  void check_width(const Record& record) const {
    const std::size_t width = record.cells.size();
    const auto refuse = [&](const std::string& remedy) {
      source_.refuse(record.line, "the row that starts with " + quote(record.cells.front().text) +
                                      " has " + std::to_string(width) +
                                      (width == 1 ? " cell" : " cells") + ", but the " +
                                      (source_.options.header ? "header" : "first row") + " has " +
                                      std::to_string(names_.size()) + "; " + remedy);
    };
    if (width < named_width_ && !source_.options.short_rows) {
      refuse("complete or remove it, or set short_rows = true to read the rest as missing");
    }
    if (width > names_.size() &&
        !std::all_of(record.cells.begin() + std::ssize(names_), record.cells.end(), is_blank)) {
      refuse(
          "put quotes around a cell that holds the delimiter, or set \"delimiter\" or "
          "\"header_line\"");
    }
  }

  const Source& source_;
  std::unique_ptr<TextInput> input_;
  CsvSyntax syntax_;
  std::vector<std::string> names_;
  std::size_t named_width_ = 0;      ///< up to the last column that the header names
  std::optional<Record> first_row_;  ///< of a table with no header, until it is asked for
  std::int64_t first_empty_line_ = 0;
  bool told_of_empty_ = false;
};

}  // namespace

std::unique_ptr<Records> csv_records(const Source& source, std::unique_ptr<TextInput> input) {
  return std::make_unique<CsvRecords>(source, std::move(input));
}

}  // namespace riffle::tabular

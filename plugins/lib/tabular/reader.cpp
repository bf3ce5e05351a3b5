#include "reader.hpp"

#include <deque>
#include <ranges>
#include <utility>

#include "cleaner.hpp"
#include "csv.hpp"
#include "dates.hpp"
#include "numbers.hpp"
#include "parquet.hpp"
#include "records.hpp"
#include "summary_rows.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

/// Whether the text starts with an object or a list of them, perhaps under a comment or a fence.
bool looks_like_json(TextInput& input) {
  while (true) {
    std::string_view text = input.text();
    if (text.starts_with("//") || text.starts_with("```"))
      take_while(text, [](char c) { return c != '\n'; });
    const std::size_t first = text.find_first_not_of(" \t\r\n[");
    if (first != std::string_view::npos) return text[first] == '{';
    if (input.extend(kForever) == Read::End) return false;
  }
}

std::unique_ptr<Records> open_records(const Source& source, std::unique_ptr<ByteInput> bytes) {
  auto input = std::make_unique<TextInput>(source, std::move(bytes));
  const std::string& format = source.options.format;
  const bool json = format == "jsonl" || (format == "auto" && looks_like_json(*input));
  return json ? json_records(source, std::move(input)) : csv_records(source, std::move(input));
}

class TextReader final : public Reader {
 public:
  TextReader(const Source& source, std::unique_ptr<ByteInput> bytes)
      : source_(source),
        live_(bytes->live()),
        adds_up_(live_ && !source.options.keep_summary_rows),
        records_(open_records(source, std::move(bytes))),
        cleaner_(source, records_->names(), records_->delimiter()),
        skips_summaries_(records_->delimiter() && !source.options.keep_summary_rows) {
    for (const std::string& name : records_->names()) columns_.push_back({name, Value::Type::Text});
    for (const std::string& name : source.options.verbatim) {
      cleaner_.keep_verbatim(find_column(source, columns_, name, "verbatim"));
    }
  }

  const std::vector<Column>& columns() const override { return columns_; }

  void select(const std::vector<int>& columns) override {
    read_sample();
    selected_ = columns;
    sums_.resize(columns_.size());
    skip_units();
    for (const Record& record : ahead_) learn(columns, record);
    const auto in_doubt = [&] {
      return std::ranges::any_of(columns, [&](int column) { return cleaner_.in_doubt(column); });
    };
    if (!in_doubt()) return;
    if (!live_) {
      // The rest of the file may hold a 13th of the month, or a 12,5.
      const Source quiet{source_.path, source_.options, [](const std::string&) {}};
      const auto rest = open_records(quiet, std::make_unique<ByteInput>(quiet));
      for (Record record; in_doubt() && rest->next(record, kForever) == Read::Ready;) {
        learn(columns, record);
      }
    }
    if (!in_doubt()) return;
    // Refuse now, before any work, at the first cell that has two readings.
    for (const Record& record : ahead_) {
      for (const int column : columns) cleaner_.clean(column, record.cells[column], record.line);
    }
  }

  Read next(Deadline deadline) override {
    if (ahead_.empty()) {
      if (const Read status = records_->next(row_, deadline); status != Read::Ready) return status;
    } else {
      row_ = std::move(ahead_.front());
      ahead_.pop_front();
    }
    if (!skips_summaries_ || !is_total_label(row_.cells.front())) return Read::Ready;
    skips_summaries_ = false;  // a word that recurs is data
    const bool sums = std::all_of(row_.cells.begin() + 1, row_.cells.end(), [](const Cell& cell) {
      return is_blank(cell) || is_number(trim(cell.text));
    });
    if (!sums || columns_.size() == 1) return Read::Ready;
    const bool last = ahead_.empty() && read_ahead(soon()) == Read::End;
    if (!last || !holds_a_sum()) {
      source_.warn(row_.line, std::string("this row looks like totals, but ") +
                                  (last ? "holds no column's sum" : "is not the last") +
                                  ", so it is read as an item; if it is not data, remove it");
      return Read::Ready;
    }
    skip("totals", row_.line);
    return Read::End;
  }

  Value cell(int column) override {
    const Value value = cleaner_.clean(column, row_.cells[column], row_.line);
    if (adds_up_) sums_[column] += value.number().value_or(0);
    return value;
  }
  ExactValue exact(int column) const override { return cleaner_.exact(column); }

  Read add_to(Rows& rows, Deadline deadline) override {
    if (const Read status = next(deadline); status != Read::Ready) return status;
    for (const int column : selected_) {
      const Value value = cell(column);
      const ExactValue written = exact(column);
      rows.columns[column].add_value(value, written);
      rows.bytes += sizeof(std::int64_t) + value.text().size() + written.packed().size();
    }
    ++rows.count;
    return Read::Ready;
  }

  bool holds_only_text(int column) const override { return cleaner_.holds_only_text(column); }
  std::int64_t line() const override { return row_.line; }

 private:
  Read read_ahead(Deadline deadline) {
    Record record;
    const Read status = records_->next(record, deadline);
    if (status == Read::Ready) ahead_.push_back(std::move(record));
    return status;
  }

  void read_sample() {
    constexpr std::size_t kCellBytes = 4;  // so that rows of empty cells count too
    for (std::size_t bytes = 0; ahead_.size() < kSampleRows && bytes < kSampleBytes &&
                                read_ahead(kNoWait) == Read::Ready;) {
      for (const Cell& cell : ahead_.back().cells) bytes += cell.text.size() + kCellBytes;
    }
  }

  void learn(const std::vector<int>& columns, const Record& record) {
    for (const int column : columns) cleaner_.learn(column, record.cells[column]);
  }

  void skip_units() {
    const Options& options = source_.options;
    if (options.units_row && records_->delimiter()) {
      if (!ahead_.empty() || read_ahead(kForever) == Read::Ready) ahead_.pop_front();
      return;
    }
    if (!skips_summaries_ || !options.header) return;
    const FirstRow kind = judge_first_row(ahead_, options);
    if (kind == FirstRow::Data) return;
    if (kind == FirstRow::Unclear) {
      const std::int64_t line = ahead_.front().line;
      source_.refuse(line,
                     "this row has only words where the rows below have numbers or dates; set "
                     "units_row = true to skip it, keep_summary_rows = true if it is data, or "
                     "header_line = " +
                         std::to_string(line) + " if it names the columns");
    }
    skip("units", ahead_.front().line);
    ahead_.pop_front();
  }

  /// Whether a cell of the current row is the sum of those above: Total is also a company.
  bool holds_a_sum() {
    const auto every_column = std::views::iota(0, static_cast<int>(columns_.size()));
    if (!live_) {
      // Few files end this way, so the others are spared the adding.
      const Source quiet{source_.path, source_.options, [](const std::string&) {}};
      TextReader again(quiet, std::make_unique<ByteInput>(quiet));
      again.adds_up_ = true;
      again.select(selected_);
      again.skips_summaries_ = false;
      while (again.next(kForever) == Read::Ready && again.line() < row_.line) {
        for (const int column : every_column) {
          if (std::ranges::count(selected_, column) > 0) {
            again.cell(column);
          } else {  // as it stands, since a column that is not read must not be refused
            again.sums_[column] +=
                Value::of_text(trim(again.row_.cells[column].text)).number().value_or(0);
          }
        }
      }
      sums_ = again.sums_;
    }
    return std::ranges::any_of(every_column, [&](int column) {
      const std::string_view text = trim(row_.cells[column].text);
      return std::ranges::any_of(std::string_view(".,"), [&](char decimal) {
        const std::optional<std::string> total = plain_number(text, decimal);
        return total && is_sum(Value::of_text(*total).number().value_or(0), sums_[column]);
      });
    });
  }

  void skip(const std::string& what, std::int64_t line) const {
    source_.warn(line,
                 "skipping this row of " + what + "; if it is data, set keep_summary_rows = true");
  }

  const Source& source_;
  bool live_;
  bool adds_up_;  ///< a pipe cannot be read again to check a row of totals
  std::unique_ptr<Records> records_;
  Cleaner cleaner_;
  bool skips_summaries_;
  std::vector<Column> columns_;
  std::vector<int> selected_;
  std::vector<double> sums_;
  std::deque<Record> ahead_;
  Record row_;
};

}  // namespace

std::unique_ptr<Reader> open_table(const Source& source) {
  auto bytes = std::make_unique<ByteInput>(source);
  const std::string_view start = bytes->peek(4);
  if (start.empty()) source.refuse(0, "it is empty; check that the export succeeded");
  const std::string& format = source.options.format;
  if (format == "parquet" || (format == "auto" && start == "PAR1"))
    return open_parquet(source, *bytes);
  if (start == "PK\3\4" || start == "\xd0\xcf\x11\xe0" || start == "\xfd\x37zX") {
    source.refuse(0, "this is a workbook or an archive; unpack it, or save the table as CSV");
  }
  if (start == "\x89HDF")
    source.refuse(0, "this is an HDF5 file, not a table; the workload \"trace\" replays a trace");
  return std::make_unique<TextReader>(source, std::move(bytes));
}

int find_column(const Source& source, const std::vector<Column>& columns, const std::string& name,
                const std::string& parameter) {
  const auto is_like = [&](const Column& column) {
    return equal_ignoring_case(trim(column.name), trim(name));
  };
  auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end() && std::ranges::count_if(columns, is_like) == 1) {
    found = std::ranges::find_if(columns, is_like);
  }
  if (found != columns.end()) return static_cast<int>(found - columns.begin());
  constexpr std::size_t kNamed = 30;
  std::string names;
  for (std::size_t i = 0; i < std::min(columns.size(), kNamed); ++i) {
    names += (i > 0 ? ", " : "") + quote(columns[i].name);
  }
  source.refuse(0,
                "no column is called " + quote(name) + "; choose from " + names +
                    (columns.size() > kNamed ? " and more" : ""),
                parameter);
}

}  // namespace riffle::tabular

// The parameters that settle what a file leaves open. Every workload that reads tables has them.
#pragma once

#include <cstdint>
#include <optional>
#include <riffle/declaration.hpp>
#include <string>
#include <vector>

namespace riffle::tabular {

struct Options {
  std::string format = "auto";
  std::optional<std::string> encoding;
  std::optional<std::string> delimiter;
  bool quotes = true;
  bool header = true;
  std::optional<std::int64_t> header_line;
  bool short_rows = false;
  bool units_row = false;
  bool keep_summary_rows = false;
  std::optional<std::string> decimal;
  std::optional<std::string> dates;
  std::vector<std::string> missing;
  std::vector<std::string> verbatim;
  std::vector<std::string> keys;

  void declare(Declaration& plugin) {
    plugin.param("format", format, "The file's format; \"auto\" goes by its content")
        .one_of({"auto", "csv", "jsonl", "parquet"});
    plugin.param("encoding", encoding,
                 "Such as \"shift_jis\"; without it UTF-8, UTF-16 or else Windows-1252");
    plugin.param("delimiter", delimiter,
                 "The character between cells; without it a comma, semicolon, tab or bar");
    plugin.param("quotes", quotes, "Whether double quotes can enclose a cell");
    plugin.param("header", header,
                 "Whether a line names the columns; if not, they are column0, column1, ...");
    plugin.param("header_line", header_line, "The line on which the table starts, under any title")
        .at_least(1);
    plugin.param("short_rows", short_rows, "Whether a row may leave out its last cells");
    plugin.param("units_row", units_row, "Whether to skip a CSV file's first row as units");
    plugin.param("keep_summary_rows", keep_summary_rows,
                 "Whether a first row of units and a last row of totals are data");
    plugin.param("decimal", decimal, "The decimal mark, which settles numbers like 1,234")
        .one_of({".", ","});
    plugin.param("dates", dates, "The order of day and month, which settles dates like 03/04/2024")
        .one_of({"day-first", "month-first"});
    plugin.param("missing", missing, "Cells that stand for no value, such as \"-999\"");
    plugin.param("verbatim", verbatim, "Columns whose text is to be left exactly as it is");
    plugin.param("keys", keys, "JSON keys that the first records lack");
  }
};

}  // namespace riffle::tabular

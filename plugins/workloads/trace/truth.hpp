// The ground truth of the workload that was recorded.
#pragma once

#include <riffle/context.hpp>

#include <traces/trace_file.hpp>

namespace riffle::trace {

/// Goes once through a table whose rows are in the order of their `item`.
class ItemCursor {
 public:
  ItemCursor(TraceFile& file, std::string table, std::vector<std::string> columns);

  /// That of the next row, or INT64_MAX after the last.
  std::int64_t next_item();
  /// Takes the next row if its item is before `stop`.
  bool take_before(std::int64_t stop);
  std::int64_t item() const { return item_; }
  const std::vector<double>& values() const { return values_; }

 private:
  TraceFile* file_;
  std::string table_;
  std::vector<std::string> columns_;
  std::int64_t length_;
  std::int64_t next_ = 0;
  Rows block_;
  std::vector<std::int64_t> block_items_;
  std::vector<std::vector<double>> block_values_;
  std::int64_t item_ = 0;
  std::vector<double> values_;
};

/// Passes each table under /truth on to the replay's log.
class TruthTables {
 public:
  TruthTables(TraceFile& file, const Context& context);

  void log_before(std::int64_t stop);

 private:
  std::vector<std::pair<ItemCursor, Table>> tables_;
};

class TrueSelectivities {
 public:
  static constexpr const char* kTable = "/true_selectivities";

  TrueSelectivities(TraceFile& file, std::int64_t filters);

  /// By row, then filter. Ask for the rows in order.
  std::vector<double> of(Rows rows);

 private:
  TraceFile& file_;
  ItemCursor changes_;
  std::vector<double> current_;
};

}  // namespace riffle::trace

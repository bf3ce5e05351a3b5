// The ground truth of the workload that was recorded.
#pragma once

#include <algorithm>
#include <riffle/context.hpp>
#include <traces/trace_file.hpp>

namespace riffle::trace {

/// Goes once through a table whose rows are in the order of their `item`.
class ItemCursor {
 public:
  ItemCursor(TraceFile& file, std::string table, std::vector<std::string> columns)
      : file_(file),
        table_(std::move(table)),
        columns_(std::move(columns)),
        length_(file.rows(table_).count) {}

  /// That of the next row, or INT64_MAX after the last.
  std::int64_t next_item() {
    if (next_ == length_) return INT64_MAX;
    if (next_ == block_.stop()) {
      block_ = {next_, std::min<std::int64_t>(length_ - next_, 4096)};
      block_items_ = file_.read<std::int64_t>(table_ + "/item", block_);
      block_values_.clear();
      for (const std::string& column : columns_)
        block_values_.push_back(file_.read<double>(table_ + "/" + column, block_));
    }
    return block_items_[next_ - block_.start];
  }

  /// Takes the next row if its item is before `stop`.
  bool take_before(std::int64_t stop) {
    if (next_item() >= stop) return false;
    const std::int64_t row = next_++ - block_.start;
    item_ = block_items_[row];
    values_.clear();
    for (const std::vector<double>& column : block_values_) values_.push_back(column[row]);
    return true;
  }
  std::int64_t item() const { return item_; }
  const std::vector<double>& values() const { return values_; }

 private:
  TraceFile& file_;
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
  TruthTables(TraceFile& file, const Context& context) {
    if (!file.has("/truth")) return;
    for (const std::string& name : file.members("/truth")) {
      const std::string table = "/truth/" + name;
      const std::string prefix = table + "/";
      TableSpec spec{name, file.text(table, "description"), {}, false, true};
      std::vector<std::string> columns = file.members(table);
      std::erase(columns, "item");
      for (const std::string& column : columns) {
        const std::string dataset = prefix + column;
        spec.columns.push_back({column, file.text(dataset, "description"),
                                file.text(dataset, "unit"), file.holds_integers(dataset)});
      }
      tables_.emplace_back(ItemCursor(file, table, std::move(columns)), context.table(spec));
    }
  }

  void log_before(std::int64_t stop) {
    for (auto& [cursor, table] : tables_) {
      while (cursor.take_before(stop)) table.add(cursor.item(), cursor.values());
    }
  }

 private:
  std::vector<std::pair<ItemCursor, Table>> tables_;
};

class TrueSelectivities {
 public:
  static constexpr const char* kTable = "/true_selectivities";

  TrueSelectivities(TraceFile& file, std::int64_t filters)
      : file_(file),
        changes_(file, kTable, {"filter", "selectivity"}),
        current_(filters, kUnknown) {}

  /// By row, then filter. Ask for the rows in order.
  std::vector<double> of(Rows rows) {
    std::vector<double> selectivities;
    selectivities.reserve(rows.count * current_.size());
    for (std::int64_t item = rows.start; item < rows.stop(); ++item) {
      while (changes_.take_before(item + 1)) {
        const double filter = changes_.values()[0];
        const double selectivity = changes_.values()[1];
        const bool known = filter >= 0 && filter < static_cast<double>(current_.size());
        if (!known || selectivity < 0 || selectivity > 1)
          file_.damaged(std::string(kTable) + " has a value out of range");
        current_[static_cast<std::size_t>(filter)] = selectivity;
      }
      selectivities.insert(selectivities.end(), current_.begin(), current_.end());
    }
    return selectivities;
  }

 private:
  TraceFile& file_;
  ItemCursor changes_;
  std::vector<double> current_;
};

}  // namespace riffle::trace

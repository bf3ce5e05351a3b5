#include "truth.hpp"

#include <algorithm>

namespace riffle::trace {

ItemCursor::ItemCursor(TraceFile& file, std::string table, std::vector<std::string> columns)
    : file_(&file),
      table_(std::move(table)),
      columns_(std::move(columns)),
      length_(file.rows(table_).count) {}

std::int64_t ItemCursor::next_item() {
  if (next_ == length_) return INT64_MAX;
  if (next_ == block_.stop()) {
    block_ = {next_, std::min<std::int64_t>(length_ - next_, 4096)};
    block_items_ = file_->read<std::int64_t>(table_ + "/item", block_);
    block_values_.clear();
    for (const std::string& column : columns_)
      block_values_.push_back(file_->read<double>(table_ + "/" + column, block_));
  }
  return block_items_[next_ - block_.start];
}

bool ItemCursor::take_before(std::int64_t stop) {
  if (next_item() >= stop) return false;
  const std::int64_t row = next_ - block_.start;
  item_ = block_items_[row];
  values_.clear();
  for (const std::vector<double>& column : block_values_) values_.push_back(column[row]);
  ++next_;
  return true;
}

TruthTables::TruthTables(TraceFile& file, const Context& context) {
  if (!file.has("/truth")) return;
  for (const std::string& name : file.members("/truth")) {
    const std::string table = "/truth/" + name;
    const std::string prefix = table + "/";
    TableSpec spec{name, file.text(table, "description"), {}, false, true};
    std::vector<std::string> columns = file.members(table);
    std::erase(columns, "item");
    for (const std::string& column : columns) {
      const std::string dataset = prefix + column;
      spec.columns.push_back({column, file.text(dataset, "description"), file.text(dataset, "unit"),
                              file.holds_integers(dataset)});
    }
    tables_.emplace_back(ItemCursor(file, table, std::move(columns)), context.table(spec));
  }
}

void TruthTables::log_before(std::int64_t stop) {
  for (auto& [cursor, table] : tables_) {
    while (cursor.take_before(stop)) table.add(cursor.item(), cursor.values());
  }
}

TrueSelectivities::TrueSelectivities(TraceFile& file, std::int64_t filters)
    : file_(file), changes_(file, kTable, {"filter", "selectivity"}), current_(filters, kUnknown) {}

std::vector<double> TrueSelectivities::of(Rows rows) {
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

}  // namespace riffle::trace

// The tables of a trace that grow with the stream. docs/traces.md specifies them.
#pragma once

#include <riffle/abi.h>

#include <functional>
#include <riffle/exact_value.hpp>

#include "engine/item_state.hpp"
#include "store/table_file.hpp"
#include "trace/earlier_trace.hpp"

namespace riffle::host {

/// A table of numbers that can begin with the rows of an earlier trace.
class TraceTable {
 public:
  /// `width` is that of every column: the number of values in a row, or 0 for plain columns.
  TraceTable(TableFile& file, std::string path, const std::string& description, std::size_t width,
             std::size_t chunk_values = 4096);

  template <class T>
  Column<T>& column(ColumnSpec spec) {
    spec.width = width_;
    Column<T>& made = table_.column<T>(spec);
    copiers_.emplace_back([&made, dataset = path_ + "/" + spec.name, width = width_](
                              const EarlierTrace& earlier, std::int64_t start, std::int64_t rows) {
      std::vector<T> values(rows * std::max<std::size_t>(width, 1));
      earlier.read(dataset, h5::native_type<T>(), width, start, rows, values.data());
      made.add(std::span<const T>(values));
    });
    return made;
  }

  void copy(const EarlierTrace& earlier, std::int64_t rows);
  void spill() { table_.spill(); }
  const std::string& path() const { return path_; }
  std::size_t width() const { return width_; }

 private:
  std::string path_;
  std::size_t width_;
  std::size_t chunk_rows_;
  TableWriter& table_;
  std::vector<std::function<void(const EarlierTrace&, std::int64_t, std::int64_t)>> copiers_;
};

/// What each of some filters, or features, gave for each item, and what it cost.
class OutcomeTable {
 public:
  /// `costs_vary` is false if every cost is stated, and so need not be kept for each item.
  OutcomeTable(TableFile& file, const std::string& kind, std::size_t width, bool costs_vary);

  void add(Charge charge);
  void mark_measured() const;
  TraceTable& table() { return table_; }

 private:
  TraceTable table_;
  Column<std::uint8_t>& outcome_;
  Column<double>* cost_ = nullptr;
};

/// A string of bytes for each value: where it stops, and a table of them all.
class StringTables {
 public:
  /// Adds the dataset NAME_stop to `stops`, and the table /KIND_NAME.
  StringTables(TableFile& file, TraceTable& stops, const std::string& kind, const std::string& name,
               const std::string& what);

  void add(std::string_view bytes);
  void spill() { table_.spill(); }
  /// The bytes. Their stops are copied with the table that has them.
  void copy(const EarlierTrace& earlier, std::int64_t items);

 private:
  const TraceTable& stops_;
  std::string stop_name_;
  Column<std::int64_t>& stop_;
  TraceTable table_;
  Column<std::uint8_t>& bytes_;
  std::int64_t length_ = 0;
};

/// The value of each of some features, or columns, for each item.
class ValueTables {
 public:
  ValueTables(TableFile& file, const std::string& kind, std::size_t width);

  void add(const riffle_value& value, ExactValue exact);
  void spill();
  void copy(const EarlierTrace& earlier, std::int64_t items);

 private:
  TraceTable values_;
  Column<std::uint8_t>& type_;
  Column<std::int64_t>& integer_;
  Column<double>& real_;
  StringTables texts_;
  TraceTable exact_stops_;
  StringTables exact_forms_;
};

/// The workload's true selectivities, stored where they change.
class SelectivityTable {
 public:
  SelectivityTable(TableFile& file, int filters);

  void add(std::int64_t item, int filter, double selectivity);

 private:
  TraceTable table_;
  Column<std::int64_t>& item_;
  Column<std::int32_t>& filter_;
  Column<double>& selectivity_;
  std::vector<double> current_;
};

}  // namespace riffle::host

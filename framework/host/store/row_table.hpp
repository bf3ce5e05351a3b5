// A table with a row for each object of one type. Each column says once where its value comes from.
#pragma once

#include <functional>
#include <vector>

#include "store/table_writer.hpp"

namespace riffle::host {

template <class Row>
class RowTable {
 public:
  explicit RowTable(TableWriter& table) : table_(table) {}

  /// `read` is a member of Row or a function of one. For a wide column it gives a vector of T.
  template <class T, class Read>
  const ColumnWriter& column(Read read, const ColumnSpec& spec) {
    Column<T>& made = table_.column<T>(spec);
    writers_.emplace_back([&made, read](const Row& row) { made.add(std::invoke(read, row)); });
    return made;
  }
  /// A column of costs, which may turn out to be times on the clock.
  template <class Read>
  void costs(Read read, const ColumnSpec& spec) {
    unmarked_costs_.push_back(&column<double>(read, spec));
  }

  void add(const Row& row) {
    for (const auto& write : writers_) write(row);
    table_.spill();
  }
  void mark_costs_measured() {
    for (const ColumnWriter* costs : std::exchange(unmarked_costs_, {})) costs->mark_measured();
  }

 private:
  TableWriter& table_;
  std::vector<std::function<void(const Row&)>> writers_;
  std::vector<const ColumnWriter*> unmarked_costs_;
};

}  // namespace riffle::host

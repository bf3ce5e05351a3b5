// /deadlines: the windows under [overload]. docs/log-format.md specifies it.
#pragma once

#include <functional>
#include <vector>

#include "engine/events.hpp"
#include "store/table_file.hpp"

namespace riffle::host {

class DeadlineTable {
 public:
  explicit DeadlineTable(TableFile& file);
  void add(const DeadlineWindow& window);
  void mark_times_measured();

 private:
  template <class T, class Member>
  ColumnWriter* column(Member member, const ColumnSpec& spec);

  TableWriter& table_;
  std::vector<std::function<void(const DeadlineWindow&)>> writers_;
  std::vector<ColumnWriter*> unmarked_times_;
};

}  // namespace riffle::host

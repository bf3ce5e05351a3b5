// Checks /windows, from which reports take their figures.
#pragma once

#include <vector>

#include "engine/events.hpp"
#include "store/column_reader.hpp"
#include "verify/item_audit.hpp"

namespace riffle::host {

class WindowAudit {
 public:
  explicit WindowAudit(hid_t log);

  /// Takes the items of a full log in order, and checks each window that they complete.
  void add(std::int64_t item, const std::vector<LoggedEvaluation>& made,
           const DerivedItem& derived);
  /// Checks the remaining windows against themselves. Returns how many items all windows cover.
  std::int64_t finish();

 private:
  void check_next(const Tally* items);

  ColumnReader<std::int64_t> starts_;
  ColumnReader<std::int64_t> stops_;
  ColumnReader<double> costs_;
  ByPurpose<ColumnReader<double>> parts_;
  ColumnReader<std::int64_t> evaluations_;
  ColumnReader<std::int64_t> probes_;
  ColumnReader<std::int64_t> matches_;
  ColumnReader<std::int64_t> errors_;
  std::int64_t start_ = 0;
  Tally tally_;
};

}  // namespace riffle::host

// Serves the rows of a trace as a workload's items, in any order, with nothing computed again.
#pragma once

#include <riffle/workload.hpp>

#include "blocks.hpp"

namespace riffle::trace {

/// All that a trace holds for some consecutive items.
struct Stretch {
  Rows rows;
  OutcomeBlock filters;
  OutcomeBlock features;
  ValueBlock feature_values;
  ValueBlock cells;
  std::vector<std::uint8_t> applies;  ///< by row, then query; empty if all always apply
};

/// One recorded item.
struct Row {
  const Stretch* stretch = nullptr;
  std::int64_t place = 0;  ///< in the stretch

  Outcome outcome(int filter) const { return stretch->filters.outcome(place, filter); }
};

class Replay {
 public:
  /// Refuses an unfinished trace, unless `partial`.
  Replay(const std::string& path, bool partial);

  TraceFile& file() { return file_; }
  std::int64_t items() const { return items_; }
  const std::vector<std::string>& filter_names() const { return filters_.names; }

  /// Adds the features, filters, queries and columns. `told` has a starting selectivity for each
  /// filter, in place of any that the recorded experiment did not state, or is empty.
  void describe(const Setup& setup, std::span<const double> told = {});
  /// As many of these rows as suit one batch, and at least the first.
  Stretch read(Rows rows);

  /// With these rows' cells, and the queries that apply to each.
  Batch batch(std::span<const Row> rows) const;
  /// About what a row adds to a batch.
  std::int64_t batch_bytes(Row row) const;
  Result evaluate(int filter, Row row) const;
  static Result compute(int feature, Row row);

 private:
  void add_filters(const Setup& setup, std::span<const double> told);
  void add_queries(const Setup& setup);
  void read_columns();

  TraceFile file_;
  Chargeables filters_;
  Chargeables features_;
  std::int64_t items_;
  std::vector<Column> columns_;
  std::int64_t selected_queries_ = 0;  ///< 0 if every query applies to every item
};

}  // namespace riffle::trace

// Writes down all that a replay needs of each item.
#pragma once

#include <map>
#include <optional>

#include "run/prepared_run.hpp"
#include "run/run_tables.hpp"
#include "trace/trace_tables.hpp"

namespace riffle::host {

/// As a sink it hears only the workload's tables of ground truth.
class TraceWriter : public Sink {
 public:
  /// Fails if the file exists. `columns` are the workload's that the trace keeps.
  TraceWriter(const std::filesystem::path& path, const PreparedRun& run, std::vector<int> columns);

  /// Takes over what an earlier recording paid for its first items. They must still be added, for
  /// what comes free with them, before the file is committed.
  void adopt(const EarlierTrace& earlier, std::int64_t items);
  void add_adopted(const riffle_item& item);
  /// One on which every filter was evaluated, unless it was blocked.
  void add(const ItemState& item);
  void end_window(std::int64_t before_item, bool warmup);

  std::int64_t items() const { return items_; }
  TableFile& file() { return file_; }

  void on_table(const PluginTable& table) override;
  void on_row(int table, std::int64_t item, std::span<const double> values) override;
  void on_measured_cost() override;

 private:
  void write_header();
  void add_outcomes(const ItemState& item);
  void add_free_facts(const riffle_item& item);

  const PreparedRun& run_;
  const Problem& problem_;
  const Stream& stream_;
  std::vector<int> columns_;
  std::int64_t items_ = 0;
  ExactBuilder scratch_;

  TableFile file_;
  OutcomeTable filter_outcomes_;
  std::optional<OutcomeTable> feature_outcomes_;
  std::optional<ValueTables> feature_values_;
  std::optional<ValueTables> column_values_;
  std::optional<TraceTable> applicable_;
  Column<std::uint8_t>* applies_ = nullptr;
  std::optional<SelectivityTable> selectivities_;
  std::optional<DeclaredTable> window_ends_;
  std::map<int, DeclaredTable> truth_;
};

}  // namespace riffle::host

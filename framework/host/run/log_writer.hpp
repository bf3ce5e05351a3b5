// The sink that writes a run's HDF5 log.
#pragma once

#include <chrono>
#include <optional>

#include "run/prepared_run.hpp"
#include "run/run_tables.hpp"

namespace riffle::host {

class LogWriter : public Sink {
 public:
  /// Fails if the file exists.
  LogWriter(const std::filesystem::path& path, const PreparedRun& run);

  void on_item(const ItemRecord& item) override;
  void on_deadline(const DeadlineWindow& window, std::span<const ItemRecord> made) override;
  void on_window(const Window& window) override;
  void on_decision(const Decision& decision) override { decisions_.add(decision); }
  void on_call(const CallRecord& call) override { calls_->add(call); }
  void on_table(const PluginTable& table) override;
  void on_row(int table, std::int64_t item, std::span<const double> values) override;
  void on_measured_cost() override;
  void on_pause() override;

  /// Commits the rest and sets the status. `error` says why a run failed. If the log cannot be
  /// written, it throws that cause, with what the log still holds.
  void close(const std::string& status, const std::string& error = "");

 private:
  void commit();

  const PreparedRun& run_;
  TableFile file_;
  RowTable<Window> windows_;
  RowTable<Decision> decisions_;
  std::optional<ItemTables> items_;
  std::optional<RowTable<CallRecord>> calls_;
  std::optional<RowTable<DeadlineWindow>> deadlines_;
  std::optional<RowTable<RecallEstimate>> recalls_;
  std::vector<std::optional<DeclaredTable>> declared_;
  std::int64_t items_logged_ = 0;
  std::int64_t items_committed_ = 0;
  std::chrono::steady_clock::time_point last_commit_;
};

/// Closes the log as "complete" or "interrupted"; or as "failed", and then throws the cause.
Ending run_into_log(PreparedRun& run, LogWriter& log, std::vector<Sink*> other_sinks,
                    const std::atomic<bool>& stop);

}  // namespace riffle::host

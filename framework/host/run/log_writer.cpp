#include "run/log_writer.hpp"

#include "run/run_header.hpp"
#include "run/stored_log.hpp"

namespace riffle::host {
namespace {

constexpr std::chrono::seconds kCommitInterval{2};

}  // namespace

LogWriter::LogWriter(const std::filesystem::path& path, const PreparedRun& run)
    : run_(run),
      file_(path, run.experiment().compression),
      windows_(window_table(file_, run.problem().filters.size())),
      decisions_(decision_table(file_)) {
  write_run_header(file_, run);
  const bool has_promise = run.experiment().promise.has_value();
  if (run.experiment().full_log) items_.emplace(file_, run.engine().selects_queries(), has_promise);
  if (has_promise) recalls_.emplace(recall_table(file_));
  if (run.problem().has_calls()) calls_.emplace(call_table(file_));
  if (run.experiment().overload) deadlines_.emplace(deadline_table(file_));
  commit();
}

void LogWriter::on_item(const ItemRecord& item) {
  if (!items_) return;
  items_->add(item);
  ++items_logged_;
}

void LogWriter::on_deadline(const DeadlineWindow& window, std::span<const ItemRecord> made) {
  if (window.wall_clock) deadlines_->mark_costs_measured();
  deadlines_->add(window);
  if (!items_) return;
  for (const ItemRecord& item : made) items_->add_evaluations(item);
}

void LogWriter::on_window(const Window& window) {
  windows_.add(window);
  if (!items_) items_logged_ = window.stop;
}

void LogWriter::on_table(const PluginTable& table) {
  auto& slot = declared_.emplace_back();
  if (items_ || !table.detail) slot.emplace(file_, table);
}

void LogWriter::on_row(int table, std::int64_t item, std::span<const double> values) {
  if (declared_[table]) declared_[table]->add(item, values);
}

void LogWriter::on_measured_cost() {
  windows_.mark_costs_measured();
  if (items_) items_->mark_costs_measured();
  if (calls_) calls_->mark_costs_measured();
  if (deadlines_) deadlines_->mark_costs_measured();
}

void LogWriter::on_pause() {
  if (std::chrono::steady_clock::now() - last_commit_ >= kCommitInterval) commit();
}

void LogWriter::commit() {
  file_.commit(items_logged_);
  items_committed_ = items_logged_;
  last_commit_ = std::chrono::steady_clock::now();
}

void LogWriter::close(const std::string& status, const std::string& error) {
  try {
    for (const RecallEstimate& recall : run_.recalls()) recalls_->add(recall);
    file_.set("cost_unit", run_.costs_are_seconds() ? "s" : "");
    if (!error.empty()) file_.set("error", error);
    file_.set("status", status);
    commit();
  } catch (const std::runtime_error& fault) {
    // The file is back at its last commit, which may have freed enough space to mark it.
    const std::string cause = error.empty() ? fault.what() : error;
    std::string remedy;
    try {
      close_stored_log(file_.path(), "failed", cause);
    } catch (const std::runtime_error&) {
      remedy = "; make room, then close it with `riffle recover`";
    }
    throw std::runtime_error(
        fmt::format("{}; {} could not be written, and holds the first {} items{}", cause,
                    file_.path().string(), items_committed_, remedy));
  }
}

Ending run_into_log(PreparedRun& run, LogWriter& log, std::vector<Sink*> other_sinks,
                    const std::atomic<bool>& stop) {
  other_sinks.insert(other_sinks.begin(), &log);
  Ending ending = Ending::Complete;
  try {
    ending = run.execute(std::move(other_sinks), stop);
  } catch (const std::exception& cause) {
    log.close("failed", cause.what());
    throw;
  }
  log.close(ending == Ending::Complete ? "complete" : "interrupted");
  return ending;
}

}  // namespace riffle::host

#include "run/logged_run.hpp"

namespace riffle::host {

Ending run_into_log(PreparedRun& run, LogWriter& log, std::vector<Sink*> other_sinks,
                    const std::atomic<bool>& stop) {
  other_sinks.insert(other_sinks.begin(), &log);
  Ending ending = Ending::Complete;
  try {
    ending = run.execute(std::move(other_sinks), stop);
  } catch (const std::exception& cause) {
    try {
      log.close("failed", cause.what());
    } catch (const std::exception& second) {
      throw std::runtime_error(
          fmt::format("{}; and the log could not be closed ({})", cause.what(), second.what()));
    }
    throw;
  }
  log.close(ending == Ending::Complete ? "complete" : "interrupted");
  return ending;
}

}  // namespace riffle::host

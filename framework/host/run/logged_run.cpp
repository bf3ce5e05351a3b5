#include "run/logged_run.hpp"

namespace riffle::host {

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

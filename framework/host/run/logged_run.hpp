// Runs an experiment into a log whose status always tells how it ended.
#pragma once

#include "run/log_writer.hpp"

namespace riffle::host {

/// Closes the log as "complete" or "interrupted"; or as "failed", and then throws the cause.
Ending run_into_log(PreparedRun& run, LogWriter& log, std::vector<Sink*> other_sinks,
                    const std::atomic<bool>& stop);

}  // namespace riffle::host

// What a batch's child processes do. Plugins are created only here, so that none can crash a batch.
#pragma once

#include "batch/job.hpp"

namespace riffle::host {

/// Opens the job's workload and plugins, and evaluates nothing.
Dependencies check_job(const Job& job, const WarningHandler& warn);

/// Runs it, and gives the log its final name if it is complete. Throws otherwise.
void run_job(const Job& job, const WarningHandler& warn, const std::atomic<bool>& stop);

}  // namespace riffle::host

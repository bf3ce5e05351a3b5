// The two ways to get a batch's jobs done: on this machine, and on a Dask cluster.
#pragma once

#include <functional>

#include "batch/job.hpp"
#include "batch/locks.hpp"

namespace riffle::host {

struct JobOutcome {
  std::string error;    ///< empty if its log is finished
  std::string printed;  ///< its warnings, and whatever its plugins wrote
};

/// Jobs are made one at a time, as they are needed.
struct JobList {
  std::size_t size = 0;
  std::function<Job(std::size_t index)> make;
  /// Not called for a job that `stop` cut short.
  std::function<void(std::size_t index, const JobOutcome& outcome)> on_end;
};

/// A job that another process has claimed is left for last, and done here only if that one fails.
void run_locally(const JobList& jobs, int processes, FolderLocks& locks,
                 const std::atomic<bool>& stop);

/// `client` is the command that starts riffle.cluster.
void run_on_cluster(const JobList& jobs, std::vector<std::string> client,
                    const std::atomic<bool>& stop);

}  // namespace riffle::host

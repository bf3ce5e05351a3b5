#include <deque>
#include <numeric>

#include "batch/pool.hpp"
#include "batch/runners.hpp"

namespace riffle::host {

void run_locally(const JobList& jobs, int processes, FolderLocks& locks,
                 const std::atomic<bool>& stop) {
  std::deque<std::size_t> waiting(jobs.size);
  std::iota(waiting.begin(), waiting.end(), 0);
  Pool pool(processes);

  const auto try_to_start = [&](std::size_t index) {
    const Job job = jobs.make(index);
    if (!locks.claim(job.id)) return false;
    if (job.is_done()) {
      locks.release(job.id);
      jobs.on_end(index, {});
      return true;
    }
    pool.start(kRunCommand, job, job.time_limit, [&, index, job](Process& child) {
      // The log decides, not the exit status: a plugin may call exit(0).
      if (job.is_done()) {
        jobs.on_end(index, {"", child.errors()});
      } else if (!stop) {
        jobs.on_end(index, {failure_of(child), ""});
      }
      locks.release(job.id);
    });
    return true;
  };

  while (!stop && !(waiting.empty() && pool.empty())) {
    for (std::size_t turns = waiting.size(); turns > 0 && pool.has_room() && !stop; --turns) {
      if (!try_to_start(waiting.front())) waiting.push_back(waiting.front());
      waiting.pop_front();
    }
    pool.wait();
  }
  pool.terminate();
  while (!pool.empty()) pool.wait();
}

}  // namespace riffle::host

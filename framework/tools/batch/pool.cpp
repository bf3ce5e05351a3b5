#include "batch/pool.hpp"

namespace riffle::host {

void Pool::start(const char* command, const Job& job, std::optional<Seconds> time_limit,
                 Handler on_end) {
  children_.emplace_back(command, job, time_limit, std::move(on_end));
}

void Pool::wait() {
  std::vector<Process*> processes;
  for (Child& child : children_) processes.push_back(&child.process);
  Process::await_any(processes);
  children_.remove_if([](Child& child) {
    if (!child.process.poll()) return false;
    child.on_end(child.process);
    return true;
  });
}

void Pool::terminate() {
  for (Child& child : children_) child.process.terminate();
}

std::string failure_of(Process& child) {
  const bool explained = child.exit_status().value_or(0) != 0 && !child.output().empty();
  if (explained && !child.timed_out()) return child.output();
  std::string last_words = child.errors();
  last_words.erase(last_words.find_last_not_of('\n') + 1);
  return "the run " + child.ending() + (last_words.empty() ? "" : "; it printed:\n" + last_words);
}

}  // namespace riffle::host

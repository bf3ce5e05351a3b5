// The hidden commands that a batch starts. Each reads a job on standard input, and answers on
// standard output with its report or, if its exit status is not 0, with its error.
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <sstream>

#include "batch/child.hpp"
#include "batch/runners.hpp"
#include "cli/command.hpp"

namespace riffle::cli {
namespace {

/// The answer of `batch-supervise` that asks the cluster to try again elsewhere (EX_TEMPFAIL).
constexpr int kTryAgain = 75;

struct Answer {
  int status = 0;
  std::string text;
};

template <Answer (*Serve)(const host::Job&)>
int serve(const Invocation& /*invocation*/) {
  prctl(PR_SET_NAME, "riffle");  // It would be "exe", after /proc/self/exe.
  // What plugins print must not mix with the answer.
  const host::Descriptor channel(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Answer answer;
  try {
    std::ostringstream input;
    input << std::cin.rdbuf();
    answer = Serve(host::Job::decode(input.str()));
  } catch (const std::exception& error) {
    answer = {dynamic_cast<const host::InputError*>(&error) != nullptr ? 2 : 1, error.what()};
  }
  return dprintf(channel, "%s", answer.text.c_str()) < 0 ? 1 : answer.status;
}

Answer check(const host::Job& job) { return {0, host::check_job(job, warn).encode()}; }

Answer run(const host::Job& job) {
  host::run_job(job, warn, catch_stop_signals(SecondSignal::Ignored));
  return {};
}

/// On a cluster's worker: a batch of one job, which ends when the worker does.
Answer supervise(const host::Job& job) {
  const std::atomic<bool>& stop = catch_stop_signals(SecondSignal::Ignored);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const host::BatchFolder folder(job.folder);
  if (!std::filesystem::exists(folder.manifest()))
    return {1, fmt::format("a worker cannot see {}; use a folder that all share", job.folder)};
  host::FolderLocks locks(folder);
  locks.share();
  Answer answer{kTryAgain, "the run was interrupted"};
  const auto on_end = [&](std::size_t, const host::JobOutcome& outcome) {
    std::cerr << outcome.printed;
    answer = {outcome.error.empty() ? 0 : 1, outcome.error};
  };
  host::run_locally({1, [&](std::size_t) { return job; }, on_end}, 1, locks, stop);
  return answer;
}

const Command kCheckJob({host::kCheckCommand, "", "", 0, 0, nullptr, serve<check>});
const Command kRunJob({host::kRunCommand, "", "", 0, 0, nullptr, serve<run>});
const Command kSuperviseJob({host::kSuperviseCommand, "", "", 0, 0, nullptr, serve<supervise>});

}  // namespace
}  // namespace riffle::cli

#include "process/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

namespace riffle::host {
namespace {

constexpr Seconds kGrace{2};
constexpr std::size_t kErrorBytesKept = 4096;

template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  return result;
}

/// A file in memory: unlike a pipe, it never makes the parent wait for the child to read.
Descriptor file_holding(std::string_view text) {
  Descriptor file(checked(memfd_create("input", MFD_CLOEXEC)));
  while (!text.empty()) text.remove_prefix(checked(write(file, text.data(), text.size())));
  lseek(file, 0, SEEK_SET);
  return file;
}

/// Runs between fork and exec, where nothing may allocate.
[[noreturn]] void become(char* const* words, pid_t parent, const std::array<int, 3>& streams,
                         std::string_view complaint) {
  constexpr int kCannotStart = 127;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(kCannotStart);
  for (int stream = 0; stream < 3; ++stream) dup2(streams[stream], stream);
  execvp(words[0], words);
  [[maybe_unused]] const auto written = write(STDERR_FILENO, complaint.data(), complaint.size());
  _exit(kCannotStart);
}

}  // namespace

Process::Process(std::vector<std::string> command, std::string_view input,
                 std::optional<Seconds> time_limit)
    : time_limit_(time_limit) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  const std::string complaint = "cannot start " + command.at(0) + "\n";
  const Descriptor input_file = file_holding(input);
  std::array<Descriptor, 2> write_ends;
  for (std::size_t i = 0; i < pipes_.size(); ++i) {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC));
    pipes_[i] = Descriptor(ends[0]);
    write_ends[i] = Descriptor(ends[1]);
    checked(fcntl(pipes_[i], F_SETFL, O_NONBLOCK));
  }
  const pid_t parent = getpid();
  pid_ = checked(fork());
  if (pid_ == 0)
    become(words.data(), parent, {input_file, write_ends[0], write_ends[1]}, complaint);
  setpgid(pid_, pid_);  // On both sides, so that the group exists whichever runs first.
}

Process::~Process() {
  if (!wait_status_) reap();
}

void Process::await_any(const std::vector<Process*>& processes) {
  int milliseconds = 100;
  std::vector<pollfd> watched;
  for (const Process* process : processes) {
    for (const int pipe : process->pipes_) {
      if (pipe >= 0) watched.push_back({pipe, POLLIN, 0});
    }
    // Its pipes close a moment before it can be reaped.
    if (process->pipes_[0] < 0 && process->pipes_[1] < 0) milliseconds = 1;
  }
  ::poll(watched.data(), watched.size(), milliseconds);
}

void Process::collect() {
  std::array<char, std::size_t{1} << 16> block;  // all that a pipe holds
  for (std::size_t i = 0; i < pipes_.size(); ++i) {
    if (pipes_[i] < 0) continue;
    const ssize_t count = read(pipes_[i], block.data(), block.size());
    if (count > 0) texts_[i].append(block.data(), count);
    if (count == 0) pipes_[i] = Descriptor();
  }
  if (texts_[1].size() > kErrorBytesKept) texts_[1].erase(0, texts_[1].size() - kErrorBytesKept);
}

void Process::reap() {
  kill(-pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  wait_status_ = status;
}

bool Process::poll() {
  if (wait_status_) return true;
  // Until it is reaped its id cannot be reused, so reap() can still kill the rest of its group.
  siginfo_t state{};
  const bool ended =
      waitid(P_PID, pid_, &state, WEXITED | WNOHANG | WNOWAIT) < 0 || state.si_pid != 0;
  collect();
  if (ended) {
    reap();
  } else if (terminated_) {
    if (Clock::now() - *terminated_ > kGrace) kill(-pid_, SIGKILL);
  } else if (time_limit_ && Clock::now() - started_ > *time_limit_) {
    timed_out_ = true;
    terminate();
  }
  return ended;
}

std::optional<std::string> Process::take_line() {
  std::string& output = texts_[0];
  const std::size_t length = output.find('\n');
  if (length == std::string::npos) return std::nullopt;
  std::string line = output.substr(0, length);
  output.erase(0, length + 1);
  return line;
}

void Process::wait() {
  while (!poll()) await_any({this});
}

void Process::terminate() {
  if (terminated_ || wait_status_) return;
  kill(pid_, SIGTERM);
  terminated_ = Clock::now();
}

std::optional<int> Process::exit_status() const {
  const int status = wait_status_.value();
  return WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt;
}

std::string Process::ending() const {
  if (timed_out_) return fmt::format("passed its time limit of {:g} s", time_limit_->count());
  if (exit_status()) return fmt::format("exited with status {}", *exit_status());
  const int signal = WTERMSIG(*wait_status_);
  return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace riffle::host

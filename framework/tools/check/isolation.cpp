#include "check/isolation.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <charconv>
#include <csignal>

namespace riffle::host::check {
namespace {

/// Starts the line that a dying child sends: its count of items.
constexpr char kLastWords = '#';

int to_parent = -1;
std::atomic<std::int64_t> items_so_far{0};

void send_all(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(to_parent, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void send_last_words(int signal) {
  std::array<char, 32> line{kLastWords};
  char* end = std::to_chars(line.data() + 1, &line.back(), items_so_far.load()).ptr;
  *end = '\n';
  send_all({line.data(), end + 1});
  raise(signal);
}

}  // namespace

Parent::Parent() {
  to_parent = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);

  struct sigaction action{};
  action.sa_handler = send_last_words;
  action.sa_flags = SA_RESETHAND;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTERM})
    sigaction(signal, &action, nullptr);
}

void Parent::send(const std::string& line) const { send_all(line + '\n'); }

std::atomic<std::int64_t>& Parent::items_done() const { return items_so_far; }

std::optional<std::string> Child::receive(Seconds time_limit) {
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  for (;;) {
    const bool ended = process_.poll();
    while (const std::optional<std::string> line = process_.take_line()) {
      if (line->starts_with(kLastWords)) {
        items_done_ = line->substr(1);
      } else if (!hung()) {
        return line;
      }
    }
    if (ended) return std::nullopt;
    if (std::chrono::steady_clock::now() > deadline) {
      exceeded_ = time_limit;
      process_.terminate();
    }
    Process::await_any({&process_});
  }
}

std::string Child::fate() const {
  std::string text =
      hung() ? fmt::format("it hangs, or is too slow: it passed the time limit of {:g} s",
                           exceeded_->count())
             : "it crashed: the process " + process_.ending();
  if (!items_done_.empty()) text += fmt::format(" after {} items", items_done_);
  if (!process_.errors().empty()) text += "\nthe last that it printed:\n" + process_.errors();
  return text;
}

}  // namespace riffle::host::check

// Child processes that keep to a time limit and never outlive their parent.
#pragma once

#include <sys/types.h>

#include <array>
#include <boost/core/noncopyable.hpp>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.hpp"

namespace riffle::host {

using Seconds = std::chrono::duration<double>;

/// The child leads a process group of its own, so a terminal's Ctrl-C reaches only the parent, and
/// whatever the child starts ends with it. It is killed if the thread that started it ends.
class Process : boost::noncopyable {
 public:
  /// `input` is the whole of its standard input. A program that cannot be started exits with 127.
  explicit Process(std::vector<std::string> command, std::string_view input = "",
                   std::optional<Seconds> time_limit = std::nullopt);
  ~Process();

  /// Sleeps until one of them may have news, for a tenth of a second at most.
  static void await_any(const std::vector<Process*>& processes);

  /// Collects its output and enforces the time limit, without blocking. True once it has ended.
  bool poll();
  void wait();
  /// Sends SIGTERM. poll() follows with SIGKILL if that has not ended it in two seconds.
  void terminate();

  /// What has come on standard output so far, less the lines that were taken.
  const std::string& output() const { return texts_[0]; }
  std::optional<std::string> take_line();
  /// The last few kilobytes of standard error.
  const std::string& errors() const { return texts_[1]; }

  // Once it has ended:
  /// Nothing if a signal ended it.
  std::optional<int> exit_status() const;
  bool timed_out() const { return timed_out_; }
  /// "exited with status 3", "was ended by signal 11 (Segmentation fault)", ...
  std::string ending() const;

 private:
  using Clock = std::chrono::steady_clock;

  void collect();
  void reap();

  pid_t pid_ = 0;
  std::array<Descriptor, 2> pipes_;
  std::array<std::string, 2> texts_;
  std::optional<Seconds> time_limit_;
  Clock::time_point started_ = Clock::now();
  std::optional<Clock::time_point> terminated_;
  std::optional<int> wait_status_;
  bool timed_out_ = false;
};

/// The cores that this process may use, which under a job scheduler are not all of the machine's.
int usable_cores();

}  // namespace riffle::host

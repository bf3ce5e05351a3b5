// Hands jobs to a limited number of child processes.
#pragma once

#include <functional>
#include <list>

#include "batch/job.hpp"
#include "support/installation.hpp"

namespace riffle::host {

class Pool {
 public:
  using Handler = std::function<void(Process& ended)>;

  explicit Pool(int size) : size_(size) {}

  bool has_room() const { return std::ssize(children_) < size_; }
  bool empty() const { return children_.empty(); }

  /// `command` is one of the hidden ones.
  void start(const char* command, const Job& job, std::optional<Seconds> time_limit,
             Handler on_end);
  /// Waits a tenth of a second at most, and calls the handlers of those that have ended.
  void wait();
  void terminate();

 private:
  struct Child {
    Child(const char* command, const Job& job, std::optional<Seconds> time_limit, Handler on_end)
        : process({installation().command, command}, job.encode(), time_limit),
          on_end(std::move(on_end)) {}
    Process process;
    Handler on_end;
  };

  int size_;
  std::list<Child> children_;
};

/// Why a hidden command failed: in its own words, else how it ended and what it last printed.
std::string failure_of(Process& child);

}  // namespace riffle::host

// Code that may crash or hang runs in a child process, which reports to its parent line by line.
#pragma once

#include <atomic>
#include <cstdint>

#include "process/process.hpp"

namespace riffle::host::check {

/// The child's side. There is one in a process. From its construction on, what a plugin prints goes
/// to standard error, and a fatal signal first tells the parent how far the run got.
class Parent {
 public:
  Parent();
  void send(const std::string& line) const;
  std::atomic<std::int64_t>& items_done() const;
};

/// The parent's side.
class Child {
 public:
  explicit Child(std::vector<std::string> command) : process_(std::move(command)) {}

  /// The next line; or none if the child ended, or was stopped for taking too long.
  std::optional<std::string> receive(Seconds time_limit);
  /// Why no line came: what became of the child, where, and the last that it printed.
  std::string fate() const;
  bool hung() const { return exceeded_.has_value(); }

 private:
  Process process_;
  std::optional<Seconds> exceeded_;
  std::string items_done_;
};

}  // namespace riffle::host::check

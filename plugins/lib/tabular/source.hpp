// What the parts of the reader share about one input: its name, its options and whom to warn.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <riffle/context.hpp>
#include <string>

#include "options.hpp"

namespace riffle::tabular {

/// The outcome of asking for more. Only a pipe is ever NotYet.
enum class Read : std::uint8_t { Ready, NotYet, End };

using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline kNoWait{};
inline constexpr Deadline kForever = Deadline::max();
/// As long as a workload may keep the host waiting.
inline Deadline soon() { return std::chrono::steady_clock::now() + std::chrono::milliseconds(90); }

struct Source {
  std::string path;  ///< "-" is standard input
  Options options;
  std::function<void(const std::string&)> warning;

  /// "FILE:LINE: MESSAGE". Line 0 is the file as a whole.
  std::string locate(std::int64_t line, const std::string& message) const {
    return (path == "-" ? "standard input" : path) + (line > 0 ? ":" + std::to_string(line) : "") +
           ": " + message;
  }
  void warn(std::int64_t line, const std::string& message) const { warning(locate(line, message)); }
  [[noreturn]] void refuse(std::int64_t line, const std::string& message,
                           const std::string& parameter = "") const {
    throw BadInput(locate(line, message), parameter);
  }
};

}  // namespace riffle::tabular

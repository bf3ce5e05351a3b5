// What the parts of the reader share about one input: its name, its options and whom to warn.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <riffle/context.hpp>
#include <source_location>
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
  mutable std::map<std::pair<std::string_view, int>, int> times_warned{};

  /// "FILE:LINE: MESSAGE". Line 0 is the file as a whole. A message may cite a cell, or a library
  /// that cites the file, so a long one loses its middle.
  std::string locate(std::int64_t line, std::string message) const {
    constexpr std::size_t kLongest = 2500;
    constexpr std::size_t kKept = 200;
    const auto character_at = [&](std::size_t at) {
      while (at > 0 && (message[at] & 0xc0) == 0x80) --at;
      return at;
    };
    if (message.size() > kLongest) {
      message = message.substr(0, character_at(kKept)) + "..." +
                message.substr(character_at(message.size() - kKept));
    }
    return (path == "-" ? "standard input" : path) + (line > 0 ? ":" + std::to_string(line) : "") +
           ": " + message;
  }
  /// Thousands of columns may earn the same warning, so each caller gets only its first few shown.
  void warn(std::int64_t line, const std::string& message,
            std::source_location caller = std::source_location::current()) const {
    constexpr int kShown = 20;
    const int times = ++times_warned[{caller.file_name(), caller.line()}];
    if (times > kShown) return;
    warning(locate(line, message + (times == kShown ? " (no more of this kind are shown)" : "")));
  }
  [[noreturn]] void refuse(std::int64_t line, const std::string& message,
                           const std::string& parameter = "") const {
    throw BadInput(locate(line, message), parameter);
  }
};

}  // namespace riffle::tabular

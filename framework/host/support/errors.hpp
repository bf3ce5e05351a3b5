// The two ways a command fails, and the wording that their messages share.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::host {

/// A file, or an option on the command line.
struct Source {
  std::string name;
  std::filesystem::path folder;  ///< where its relative paths start
};

struct Location {
  std::shared_ptr<const Source> source;
  int line = 0;

  /// "case.toml:14: ", or nothing without a source.
  std::string prefix() const;
};

/// Bad usage or input: exit status 2. Any other exception is exit status 1.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const Location& where, const std::string& message)
      : std::runtime_error(where.prefix() + message) {}
};

/// `did you mean "z"?` if a known name is close, else the list of known names.
std::string suggest(std::string_view name, const std::vector<std::string>& known);

/// Users' text made safe for a terminal: control characters are spelled out.
std::string printable(std::string_view text);

}  // namespace riffle::host

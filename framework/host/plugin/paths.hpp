// Turns the paths in an experiment into files that exist.
#pragma once

#include <string>
#include <vector>

#include "support/errors.hpp"

namespace riffle::host {

/// Expands a leading `~`, `$NAME` or `${NAME}`, and starts a relative path where it was written.
/// "-" (standard input) and "" stay as they are.
std::string resolve_path(const std::string& path, const Location& where);

/// The same for a file that need not exist yet.
std::string absolute_path(const std::string& path, const Location& where);

/// resolve_path with wildcards: at least one file, sorted by bytes.
std::vector<std::string> expand_pattern(const std::string& pattern, const Location& where);

}  // namespace riffle::host

// Checks a whole log against itself.
#pragma once

#include <filesystem>
#include <string>

namespace riffle::host {

/// Returns what was checked. Throws an InputError if it is no log, and otherwise the first fault.
std::string verify_log(const std::filesystem::path& path);

}  // namespace riffle::host

// Opens a log that a run left behind, and mends one that a run could not close.
#pragma once

#include <filesystem>
#include <string>

#include "store/hdf5.hpp"

namespace riffle::host {

/// For reading. Throws an InputError unless it is a log, in a format that this Riffle knows.
h5::Handle open_log(const std::filesystem::path& path);

/// Completes a commit that a kill cut short, in a log or a trace, and says whether there was one.
/// Throws an InputError if a run is still writing the file.
bool complete_last_commit(const std::filesystem::path& path);

/// Closes the log as of its last commit. `error` says why, if it is not empty.
void close_stored_log(const std::filesystem::path& path, const std::string& status,
                      const std::string& error);

}  // namespace riffle::host

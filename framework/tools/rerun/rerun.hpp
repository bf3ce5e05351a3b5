// Repeats a run from its log.
#pragma once

#include "run/prepared_run.hpp"

namespace riffle::host {

/// By its suffix or its first bytes.
bool looks_like_log(const std::filesystem::path& path);

Node stored_experiment(const std::filesystem::path& log);

/// A sentence for each input, plugin or program that is not the one that made the log.
std::vector<std::string> changes_since(const std::filesystem::path& log, const PreparedRun& run);

}  // namespace riffle::host

// What decides a trace's contents, so that a recording continues only its own experiment.
#pragma once

#include <span>
#include <string>

#include "run/prepared_run.hpp"

namespace riffle::host {

/// JSON. It leaves out what only a strategy depends on, and knows a file by its contents.
std::string trace_identity(const PreparedRun& run, std::span<const int> columns);

/// The first part in which two identities differ, such as "filters"; empty if they agree.
std::string first_difference(const std::string& earlier, const std::string& now);

/// SHA-256 over the files of the workload, feature and filter plugins.
std::string evaluating_plugins_hash(const PreparedRun& run);

}  // namespace riffle::host

// The summary's lines about a promise.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "run/prepared_run.hpp"

namespace riffle::host {

/// A title and a text for each; none without a promise.
std::vector<std::pair<std::string, std::string>> promise_lines(const PreparedRun& run);

}  // namespace riffle::host

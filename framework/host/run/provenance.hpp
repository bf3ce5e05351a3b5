// Which program, plugins and inputs made a log.
#pragma once

#include <string>

#include "run/prepared_run.hpp"

namespace riffle::host {

const char* riffle_version();
/// SHA-256 of the running program.
const std::string& host_hash();
std::string provenance_json(const PreparedRun& run);

}  // namespace riffle::host

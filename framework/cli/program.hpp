#pragma once

#include <string>
#include <vector>

namespace riffle::cli {

/// All that `riffle ARGUMENTS` does, once in a process. Returns the exit status.
int run_program(std::vector<std::string> arguments);

}  // namespace riffle::cli

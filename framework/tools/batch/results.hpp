// The table that a batch ends with.
#pragma once

#include "batch/flags.hpp"

namespace riffle::host {

/// A row for each setting of the axes other than `seed`.
std::string results_table(const Plan& plan, const Results& results, const Flags& flags);

}  // namespace riffle::host

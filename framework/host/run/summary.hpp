// What a finished run says for itself.
#pragma once

#include <string>

#include "run/prepared_run.hpp"

namespace riffle::host {

/// What evaluating every filter that is not blocked would have cost, in all.
struct EveryFilterCost {
  double cost = 0;
  bool exact = true;  ///< otherwise from the mean costs and pass rates that the run saw
};

EveryFilterCost every_filter_cost(const PreparedRun& run);

/// Several lines, without the place of the log.
std::string summarise(const PreparedRun& run);

}  // namespace riffle::host

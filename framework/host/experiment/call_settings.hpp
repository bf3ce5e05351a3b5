// The `calls` of a filter or feature: how its items are grouped, paced and tried again.
#pragma once

#include <cmath>

#include "support/node.hpp"

namespace riffle::host {

struct CallSettings {
  int batch = 0;  ///< 0 unless it is given: a function that takes lists may be given lists of one
  int concurrent = 1;
  double rate = INFINITY;     ///< attempts a second
  double timeout = INFINITY;  ///< seconds, for each attempt
  int retries = 0;
  double backoff = 0.25;  ///< seconds before the first retry; it doubles for each further one
  double overhead = 0;    ///< a stated cost for each attempt
  Node as_written;

  int most_items() const { return std::max(batch, 1); }
  bool needs_threads() const { return concurrent > 1 || std::isfinite(timeout); }
};

CallSettings read_calls(const Node& table);

}  // namespace riffle::host

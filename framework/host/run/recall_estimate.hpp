// What a run gave up under its promise, for the summary and for /recall.
#pragma once

#include <vector>

#include "engine/promise_keeper.hpp"

namespace riffle::host {

struct RecallEstimate {
  std::int32_t query = RIFFLE_NONE;  ///< none for all together
  std::int64_t answers = 0;
  std::int64_t skips = 0;
  std::int64_t matches = 0;
  double recall = 1;
  // Its 95% interval.
  double low = 1;
  double high = 1;
  double guaranteed = kUnknown;  ///< not given for one query of a pool
  bool starved = false;
  bool too_rare = false;
};

/// For each query, and then for all together. Without a gate none is too rare.
std::vector<RecallEstimate> estimate_recalls(const PromiseKeeper& keeper, bool has_gate);

}  // namespace riffle::host

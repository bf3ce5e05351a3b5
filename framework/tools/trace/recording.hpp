// Records an experiment's stream as a trace, or continues a recording and retries its errors.
#pragma once

#include <atomic>
#include <functional>

#include "run/prepared_run.hpp"
#include "trace/earlier_results.hpp"

namespace riffle::host {

struct RecordingPlan {
  std::filesystem::path path;
  std::vector<int> columns;
  bool replace = false;      ///< start again, whatever is at the path
  bool redo_errors = false;  ///< also those that are no outage
  std::function<void(std::int64_t items)> progress;
};

struct Recorded {
  Ending ending = Ending::Complete;
  std::int64_t earlier_items = 0;
  std::int64_t items = 0;  ///< in the trace, with the earlier ones
  std::vector<TraceErrors> errors{};
};

/// Whether they look like one, and not like a few bad rows. A repeated recording retries it.
bool is_outage(const TraceErrors& errors, const PreparedRun& run);

/// The file at the path always holds every item that was committed, however this ends.
Recorded record_trace(PreparedRun& run, const RecordingPlan& plan, const std::atomic<bool>& stop);

}  // namespace riffle::host

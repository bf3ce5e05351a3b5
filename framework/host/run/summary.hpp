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

/// The share of evaluations that ended in error, in percent. Only none is "0%", and all "100%".
std::string error_share(std::int64_t errors, std::int64_t evaluations);

/// Whether a filter failed on every call, and on too many for a few bad cells to explain it.
bool is_dead(std::int64_t errors, std::int64_t calls, std::int64_t items);

void warn_of_dead_filters(const PreparedRun& run, const WarningHandler& warn);

/// Several lines, without the place of the log.
std::string summarise(const PreparedRun& run);

/// The summary's lines about calls and spending; empty for a run without them.
std::string call_lines(const PreparedRun& run);
/// The same in brief, with the errors, for a progress bar.
std::string progress_note(const PreparedRun& run);
/// For a run that was not complete.
std::string why_it_ended(Ending ending, const PreparedRun& run);

}  // namespace riffle::host

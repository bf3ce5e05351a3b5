// Which runs of a batch had errors, and which of them cannot be compared with the rest. The rules
// are in docs/analysis.md, and riffle.flags applies them to any set of logs.
#pragma once

#include "batch/plan.hpp"
#include "batch/run_result.hpp"

namespace riffle::host {

enum class Flag : std::uint8_t { None, DeadFilter, MoreErrors, OtherAnswers, Outage };

/// Each has an entry for each of the plan's runs.
using Results = std::vector<std::optional<RunResult>>;
using Flags = std::vector<Flag>;

Flags flag_runs(const Plan& plan, const Results& results);

/// A warning for the runs with errors, with their filters and messages, and one for each flag.
void warn_of_errors(const Plan& plan, const Results& results, const Flags& flags,
                    const WarningHandler& warn);

/// "1 run", "2 runs"
std::string counted(std::size_t count, std::string_view noun);

}  // namespace riffle::host

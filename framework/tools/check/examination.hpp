// Puts plugins through their checks. They are loaded only in child processes, so that a crash or a
// hang is one more finding.
#pragma once

#include "check/subject.hpp"
#include "process/process.hpp"

namespace riffle::host::check {

enum class Verdict { Passed, Failed, NotRun };

struct Finding {
  std::string plugin;  ///< its role and name
  std::string check;
  std::string promise;
  Verdict verdict = Verdict::NotRun;
  std::string detail;  ///< the fault, why it was not run, or what it has to show
};

/// In the parent: reports each finding as it is made. `child_command` gives the command of a
/// process that calls run_checks. Throws an InputError if the request names no plugin or no check.
void examine(const Request& request, Seconds time_limit,
             const std::function<std::vector<std::string>(std::size_t first)>& child_command,
             const std::function<void(const Finding&)>& report);

/// In the child: all but the `first` checks, which an earlier child made.
void run_checks(const Request& request, std::size_t first);

}  // namespace riffle::host::check

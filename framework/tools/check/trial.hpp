// One run in memory, and what the checks need to know of it.
#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"

namespace riffle::host::check {

/// A check could not be made, so it neither passed nor failed.
class NotRun : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Transcript {
  std::vector<std::string> columns;
  std::vector<std::string> filters;
  /// For each item, each filter's outcome: 'F', 'T', 'E', or '-' if it was not evaluated.
  std::vector<std::string> outcomes;
  /// By item, a hash of all that was decided and logged there, measured times aside.
  std::map<std::int64_t, std::uint64_t> fingerprints;
  std::vector<std::int64_t> alarms;     ///< the items at which a change was signalled
  std::vector<std::int64_t> positives;  ///< the answered items that matched a query
  double matches = 0;
  double cost = 0;
  double probe_cost = 0;
  double cpu_seconds = 0;

  std::int64_t items() const { return std::ssize(outcomes); }
};

/// Throws NotRun if the experiment is refused, and any other exception for a fault during the run.
/// `items_done` is kept current.
Transcript run_trial(Node experiment, Registry& registry, std::atomic<std::int64_t>& items_done);

/// The experiment with each KEY=VALUE applied.
Node with(Node experiment, const std::vector<std::string>& assignments);

}  // namespace riffle::host::check

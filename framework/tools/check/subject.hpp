// A plugin under check, and the checks that its role calls for.
#pragma once

#include <functional>
#include <optional>

#include "check/trial.hpp"

namespace riffle::host::check {

struct Request {
  std::string plugin;  ///< a file, or a name
  std::vector<std::string> plugin_path;
  std::optional<int> role;
  Node parameters;
  std::optional<Node> experiment;  ///< one that uses the plugin, which is a workload or a filter
  std::int64_t seed = 1;
  std::string only;  ///< the name of one check, or empty for all
};

struct Check {
  std::string name;
  std::string promise;
  /// Returns what there is to show. Throws NotRun, or any other exception for a fault.
  std::function<std::string()> run;
};

class Subject {
 public:
  Subject(const LoadedPlugin& plugin, const Request& request,
          std::atomic<std::int64_t>& items_done);

  /// The subject must outlive them.
  std::vector<Check> checks();

  /// Here the plugin goes by its name, and hides any other of that name.
  Registry& registry() { return registry_; }
  Transcript run(const Node& experiment) { return run_trial(experiment, registry_, items_done_); }
  /// Without the plugin, so that it cannot stand in for one of a baseline's.
  Transcript run_baseline(const Node& experiment) {
    return run_trial(experiment, baseline_registry_, items_done_);
  }

  /// `{ plugin = NAME, ... }`, with the requested parameters.
  Node entry() const;
  /// An experiment on the test stream, with the requested seed.
  Node test_stream() const;
  /// Passes if the experiment runs to its end.
  Check survives(std::string name, std::string promise, std::function<Node()> experiment);
  /// Passes if two runs of the experiment agree.
  Check repeats(std::string promise, std::function<Node()> experiment);

  const LoadedPlugin& plugin;
  const Request& request;

 private:
  Registry registry_;
  Registry baseline_registry_;
  std::atomic<std::int64_t>& items_done_;
};

/// Of an orderer, monitor, updater, shedder or gate.
std::vector<Check> strategy_checks(Subject& subject);
std::vector<Check> workload_checks(Subject& subject);
std::vector<Check> filter_checks(Subject& subject);

}  // namespace riffle::host::check

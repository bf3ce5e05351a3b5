// An experiment file, checked and with every default filled in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "experiment/overload_settings.hpp"
#include "experiment/overrides.hpp"
#include "experiment/plugin_entries.hpp"
#include "experiment/promise_settings.hpp"

namespace riffle::host {

struct Experiment {
  Location where;
  std::int64_t seed = 1;
  std::int64_t window = 200;
  std::int64_t calibrate = 0;
  std::optional<std::int64_t> limit;  ///< stop after this many items
  int in_flight = 1;
  std::optional<double> budget;
  std::optional<Node> remember;  ///< an absolute path
  bool full_log = true;
  int compression = 0;
  std::vector<Node> visible;
  std::optional<OverloadSettings> overload;
  std::optional<PromiseSettings> promise;

  PluginUse workload;
  std::vector<FilterEntry> features;
  std::vector<FilterEntry> filters;
  std::optional<Node> queries;  ///< a table of formulas, lists of names and tables of either

  std::string strategy_name;
  PluginUse orderer;
  std::vector<PluginUse> monitors;
  std::optional<PluginUse> updater;
  std::optional<PluginUse> shedder;
  std::optional<PluginUse> gate;  ///< only under a promise

  bool may_skip() const { return gate && promise->recall < 1; }

  /// All of the above as an experiment that runs the same from any folder.
  Node config;
};

/// Applies the overrides, and checks all that can be checked without opening the workload. A
/// [matrix] is passed over.
Experiment resolve_experiment(Node file, const std::vector<Override>& overrides,
                              Registry& registry);

}  // namespace riffle::host

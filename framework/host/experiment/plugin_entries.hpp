// The two forms in which an experiment names a plugin, read and written back.
#pragma once

#include <optional>

#include "experiment/call_settings.hpp"
#include "plugin/parameters.hpp"
#include "plugin/registry.hpp"

namespace riffle::host {

/// An entry of [filters] or [features].
struct FilterEntry {
  std::string name;
  Location where;
  std::optional<PluginUse> use;  ///< without one, the entry amends one that the workload brings
  std::optional<double> cost;
  std::optional<Node> cost_column;
  std::optional<double> selectivity;
  std::vector<Node> guards;
  std::optional<CallSettings> calls;
};

/// `{ plugin = "name", id = "label", shadow = true, parameter = ... }`
PluginUse read_plugin_entry(int role, const Node& entry, Registry& registry);
Node to_config(const PluginUse& use);

/// `name = { plugin-name = main-argument, cost = ..., parameter = ... }`
FilterEntry read_filter_entry(const Node& entry, Registry& registry);
Node to_config(const FilterEntry& filter);

}  // namespace riffle::host

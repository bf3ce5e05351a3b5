// The two forms in which an experiment names a plugin, read and written back.
#pragma once

#include "experiment/experiment.hpp"

namespace riffle::host {

/// `{ plugin = "name", id = "label", shadow = true, parameter = ... }`
PluginUse read_plugin_entry(int role, const Node& entry, Registry& registry);
Node to_config(const PluginUse& use);

/// `name = { plugin-name = main-argument, cost = ..., parameter = ... }`
FilterEntry read_filter_entry(const Node& entry, Registry& registry);
Node to_config(const FilterEntry& filter);

}  // namespace riffle::host

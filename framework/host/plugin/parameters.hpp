// Checks an experiment's arguments against what a plugin declares.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "plugin/library.hpp"
#include "support/node.hpp"

namespace riffle::host {

/// A plugin as an experiment uses it.
struct PluginUse {
  const LoadedPlugin* plugin = nullptr;
  std::string label;
  bool by_path = false;  ///< the experiment names its file
  bool shadow = false;
  Node arguments;  ///< checked, with the defaults filled in and the paths made absolute

  /// The regular files that its path arguments name.
  std::vector<std::filesystem::path> input_files() const;
  /// The first that names standard input, a pipe or a device, which can be read only once.
  std::optional<std::string> piped_input() const;
};

/// `given` is a table of parameters only.
Node resolve_arguments(const LoadedPlugin& plugin, const Node& given);

/// "a whole number of at least 1", "one of: a, b", ...
std::string describe_values(const riffle_param& param);
Node to_node(const riffle_value& value);

/// Resolved arguments as the array that a plugin's create function takes.
class ArgumentValues {
 public:
  explicit ArgumentValues(const PluginUse& use);
  const riffle_value* data() const { return values_.data(); }

 private:
  riffle_value view(const Node& node);

  std::vector<riffle_value> values_;
  std::deque<std::vector<riffle_value>> lists_;
};

}  // namespace riffle::host

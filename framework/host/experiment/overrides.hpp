// Changes to one key of an experiment, from --set or from a matrix.
#pragma once

#include <string>
#include <vector>

#include "support/node.hpp"

namespace riffle::host {

struct Override {
  std::vector<std::string> path;
  Node value;
};

/// Of a plugin's entry: its id, else the plugin's name. Empty for anything else.
std::string label_of(const Node& entry);

/// A dotted key, whose parts may be quoted as in TOML.
std::vector<std::string> parse_key(const std::string& key, const Location& where);

/// KEY=VALUE, where a value that is not TOML is a text. Its paths start in the working folder.
Override parse_override(const std::string& assignment);

/// Within a list of plugins, a part of the path is an instance's label.
void apply_override(Node& experiment, const Override& change);

}  // namespace riffle::host

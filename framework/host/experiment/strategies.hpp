// The named strategies of every strategies.toml on the plugin path.
#pragma once

#include <string>
#include <vector>

#include "plugin/registry.hpp"
#include "support/node.hpp"

namespace riffle::host {

class Strategies {
 public:
  explicit Strategies(const Registry& registry);

  /// An experiment's `strategy` (a name, a table, or null for the default) as a table in which
  /// `name` and `orderer` are set and every plugin is a table.
  Node expand(const Node* strategy) const;

  /// Tables whose keys are their names.
  std::vector<Node> all() const;
  /// Whether a part of an expanded table came with a name, and not from the experiment.
  static bool is_from_named(const Node& entry);

 private:
  Node named(const Node& name, int depth) const;
  Node expand(const Node& strategy, int depth) const;
  const Node& setting(const std::string& key) const;

  Node entries_;
};

}  // namespace riffle::host

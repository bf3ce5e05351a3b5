#include "trace/identity.hpp"

#include <algorithm>
#include <map>

#include "support/json.hpp"
#include "support/sha256.hpp"

namespace riffle::host {
namespace {

using Hashes = std::map<std::string, std::string>;

bool evaluates(const Instance& plugin) {
  return plugin.role() == RIFFLE_WORKLOAD || plugin.role() == RIFFLE_FILTER;
}

Hashes hash_inputs(const PreparedRun& run) {
  Hashes hashes;
  for (const Instance& plugin : run.plugins()) {
    if (!evaluates(plugin)) continue;
    for (const std::filesystem::path& file : plugin.input_files()) {
      if (!hashes.contains(file)) hashes[file] = sha256_of_file(file);
    }
  }
  return hashes;
}

/// A recording can then move to another folder or machine.
void replace_paths(Node& node, const Hashes& hashes) {
  if (const auto found = hashes.find(node.text); found != hashes.end()) node.text = found->second;
  for (Node& child : node.children) replace_paths(child, hashes);
}

/// A recording may go on with another batch size or timeout.
void forget_calls(Node& config, const Experiment& experiment) {
  for (const auto& [table, entries] :
       {std::pair{"features", &experiment.features}, std::pair{"filters", &experiment.filters}}) {
    for (const FilterEntry& entry : *entries) {
      if (entry.calls) config.find(table)->find(entry.name)->erase("calls");
    }
  }
}

}  // namespace

std::string trace_identity(const PreparedRun& run, std::span<const int> columns) {
  const Hashes hashes = hash_inputs(run);
  std::vector<std::string> contents;
  for (const auto& [path, hash] : hashes) contents.push_back(hash);
  std::ranges::sort(contents);
  Json identity{{"input files", contents}};

  Node config = run.experiment().config;
  replace_paths(config, hashes);
  forget_calls(config, run.experiment());
  for (const char* key : {"seed", "workload", "features", "filters", "queries"}) {
    const Node* part = config.find(key);
    identity[key] = part != nullptr ? sha256(part->to_inline()) : "";
  }
  identity["columns"] = Json::array();
  for (const int column : columns)
    identity["columns"].push_back(run.stream().columns().names()[column]);
  return json_text(identity);
}

std::string first_difference(const std::string& earlier, const std::string& now) {
  const Json before = Json::parse(earlier, nullptr, false);
  const Json after = Json::parse(now);
  for (const auto& [part, value] : after.items()) {
    if (!before.contains(part) || before[part] != value) return part;
  }
  return "";
}

std::string evaluating_plugins_hash(const PreparedRun& run) {
  std::string hashes;
  for (const Instance& plugin : run.plugins()) {
    if (evaluates(plugin)) hashes += plugin.use().plugin->hash();
  }
  return sha256(hashes);
}

}  // namespace riffle::host

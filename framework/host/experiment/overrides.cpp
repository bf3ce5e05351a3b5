#include "experiment/overrides.hpp"

#include "experiment/toml_reader.hpp"
#include "support/quoting.hpp"

namespace riffle::host {
namespace {

void relocate(Node& node, const Location& where) {
  node.where = where;
  for (Node& child : node.children) relocate(child, where);
}

/// It must be one that the log's config can hold.
Node plain_text(const std::string& text, const Location& where) {
  try {
    return parse_toml("value = " + in_quotes(text), {}).children.at(0);
  } catch (const InputError&) {
    throw InputError(where, "the value is not valid UTF-8; check the terminal's encoding");
  }
}

Node& instance(Node& list, const std::string& label, const Location& where) {
  std::vector<std::string> labels;
  for (Node& entry : list.children) {
    if (label_of(entry) == label) return entry;
    if (!label_of(entry).empty()) labels.push_back(label_of(entry));
  }
  throw InputError(where, fmt::format("\"{}\" has no instance \"{}\"; {}", list.key, label,
                                      suggest(label, labels)));
}

}  // namespace

std::string label_of(const Node& entry) {
  if (const Node* id = entry.find("id")) return id->text;
  const Node* plugin = entry.find("plugin");
  return plugin != nullptr ? std::filesystem::path(plugin->text).stem().string() : "";
}

std::vector<std::string> parse_key(const std::string& key, const Location& where) {
  constexpr std::size_t kLongestKey = 500;
  std::vector<std::string> path;
  try {
    if (key.size() > kLongestKey || key.find_first_of("\r\n") != std::string::npos)
      throw InputError("");
    const Node root = parse_toml(key + " = 0", {});
    const Node* node = &root;
    while (node->is(Node::Kind::Table) && node->children.size() == 1) {
      node = node->children.data();
      path.push_back(node->key);
    }
    if (!node->is(Node::Kind::Integer)) throw InputError("");
  } catch (const InputError&) {
    throw InputError(where, fmt::format("\"{}\" is not a key; write one like workload.items", key));
  }
  return path;
}

Override parse_override(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string key = assignment.substr(0, equals);
  const Location where{std::make_shared<const Source>(Source{"--set " + key, "."})};
  if (equals == std::string::npos) throw InputError(where, "write it as KEY=VALUE");

  const std::string text = assignment.substr(equals + 1);
  Override change{parse_key(key, where), plain_text(text, where)};
  try {
    const Node parsed = parse_toml("value = " + text, {});
    if (parsed.children.size() == 1) change.value = parsed.children[0];
  } catch (const InputError&) {
    if (text.starts_with('[') || text.starts_with('{')) {
      throw InputError(
          where,
          fmt::format("{} is not a TOML list or table; close it, and put its texts in quotes",
                      text));
    }
  }
  relocate(change.value, where);
  return change;
}

void apply_override(Node& experiment, const Override& change) {
  const Location& where = change.value.where;
  Node* node = &experiment;
  for (std::size_t i = 0; i < change.path.size(); ++i) {
    const std::string& part = change.path[i];
    const bool last = i + 1 == change.path.size();
    if (node->is(Node::Kind::List)) {
      node = &instance(*node, part, where);
    } else if (!node->is(Node::Kind::Table)) {
      throw InputError(
          where, fmt::format("\"{}\" is a single value, so it has no \"{}\"", node->key, part));
    } else if (Node* child = node->find(part)) {
      node = child;
    } else if (last || i != 2 || change.path[0] != "strategy" || label_of(*node) != part) {
      node = &node->set(part, Node());
      node->where = where;
    }  // Otherwise the part is the label of a role's only instance, as in
       // strategy.updater.LABEL.key.
  }
  const std::string key = node->key;
  *node = change.value;
  node->key = key;
}

}  // namespace riffle::host

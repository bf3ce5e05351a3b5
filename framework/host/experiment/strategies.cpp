#include "experiment/strategies.hpp"

#include "experiment/toml_reader.hpp"

namespace riffle::host {
namespace {

constexpr const char* kFile = "strategies.toml";

/// `orderer = "name"` is short for `orderer = { plugin = "name" }`.
void spell_out(Node& entry) {
  if (!entry.is(Node::Kind::Text)) return;
  Node table;
  table.key = entry.key;
  table.where = entry.where;
  table.set("plugin", entry);
  entry = std::move(table);
}

}  // namespace

Strategies::Strategies(const Registry& registry) {
  for (const std::filesystem::path& folder : registry.folders()) {
    if (!std::filesystem::exists(folder / kFile)) continue;
    Node file = read_toml(folder / kFile);
    for (Node& entry : file.children) {
      if (entries_.find(entry.key) == nullptr) entries_.children.push_back(std::move(entry));
    }
  }
}

std::vector<Node> Strategies::all() const {
  std::vector<Node> tables = entries_.children;
  std::erase_if(tables, [](const Node& entry) { return !entry.is(Node::Kind::Table); });
  return tables;
}

bool Strategies::is_from_named(const Node& entry) {
  return entry.where.source && std::filesystem::path(entry.where.source->name).filename() == kFile;
}

const Node& Strategies::setting(const std::string& key) const {
  if (const Node* found = entries_.find(key)) return *found;
  throw InputError(fmt::format(
      "no strategies.toml on the plugin path sets \"{}\"; is the installation whole?", key));
}

Node Strategies::named(const Node& name, int depth) const {
  constexpr int kLongestChain = 20;
  const Node* entry = entries_.find(name.as_text());
  if (entry == nullptr || !entry->is(Node::Kind::Table)) {
    std::vector<std::string> names;
    for (const Node& table : all()) names.push_back(table.key);
    throw InputError(name.where, fmt::format("there is no strategy \"{}\"; {}", name.text,
                                             suggest(name.text, names)));
  }
  if (depth > kLongestChain) {
    throw InputError(name.where,
                     fmt::format("strategy \"{}\" is its own base; remove a \"base\"", name.text));
  }
  Node table = expand(*entry, depth + 1);
  table.set("name", name);
  return table;
}

Node Strategies::expand(const Node& strategy, int depth) const {
  if (strategy.is(Node::Kind::Text)) return named(strategy, depth);
  if (!strategy.is(Node::Kind::Table)) strategy.refuse("a strategy's name or a table");

  const Node* base = strategy.find("base");
  Node table = base != nullptr ? named(*base, depth) : Node();
  table.where = strategy.where;
  table.set("name", Node::of_text("custom"));
  for (const Node& entry : strategy.children) {
    if (entry.key != "base" && entry.key != "summary") table.set(entry.key, entry);
  }
  if (table.find("orderer") == nullptr) table.set("orderer", setting("default_orderer"));
  for (Node& role : table.children) {
    if (role.key != "name") spell_out(role);
    if (role.is(Node::Kind::List)) std::ranges::for_each(role.children, spell_out);
  }
  return table;
}

Node Strategies::expand(const Node* strategy) const {
  return expand(strategy != nullptr ? *strategy : setting("default"), 0);
}

}  // namespace riffle::host

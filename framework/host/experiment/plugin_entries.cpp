#include "experiment/plugin_entries.hpp"

#include <cmath>

namespace riffle::host {
namespace {

std::string read_label(const Node& id) {
  const bool plain = std::ranges::all_of(
      id.as_text(), [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; });
  if (!plain || id.text.empty()) id.refuse("made of letters, digits, - and _");
  return id.text;
}

std::optional<CallSettings> take_calls(Node& entry) {
  const Node* given = entry.find("calls");
  if (given == nullptr) return std::nullopt;
  CallSettings calls = read_calls(*given);
  entry.erase("calls");
  return calls;
}

/// The first key that names a filter plugin has the main argument; the other keys are parameters.
PluginUse read_filter_plugin(Node rest, Registry& registry, std::optional<CallSettings>& calls) {
  PluginUse use;
  use.label = rest.key;
  for (Node& key : rest.children) {
    use.by_path = names_a_file(key.key);
    use.plugin = use.by_path ? &registry.require(RIFFLE_FILTER, key.key, key.where)
                             : registry.find(RIFFLE_FILTER, key.key);
    if (use.plugin == nullptr) continue;
    if (use.plugin->params.empty()) {
      rest.erase(std::string(key.key));
    } else if (const std::string main = use.plugin->params[0].name; key.key != main) {
      if (rest.find(main) != nullptr) {
        throw InputError(key.where,
                         fmt::format("filter \"{}\": \"{}\" already gives \"{}\"; remove one",
                                     rest.key, key.key, main));
      }
      key.key = main;
    }
    if (std::ranges::count(use.plugin->params, std::string_view("calls"), &riffle_param::name) == 0)
      calls = take_calls(rest);
    if (!calls && use.plugin->declares(RIFFLE_REMOTE)) calls.emplace();
    use.arguments = resolve_arguments(*use.plugin, rest);
    return use;
  }
  std::vector<std::string> known = registry.names(RIFFLE_FILTER);
  known.insert(known.end(), {"cost", "selectivity", "after", "calls"});
  rest.erase("calls");
  const Node& first = rest.children.front();
  throw InputError(first.where, fmt::format("filter \"{}\": there is no filter plugin \"{}\"; {}",
                                            rest.key, first.key, suggest(first.key, known)));
}

std::string written_name(const PluginUse& use) {
  return use.by_path ? use.plugin->path.string() : std::string(use.plugin->name());
}

}  // namespace

PluginUse read_plugin_entry(int role, const Node& entry, Registry& registry) {
  const Node* name = entry.as_table().find("plugin");
  if (name == nullptr) {
    throw InputError(entry.where,
                     fmt::format("the {} needs plugin = \"NAME\"; {}", kRoleNames.at(role),
                                 suggest("", registry.names(role))));
  }
  PluginUse use;
  use.plugin = &registry.require(role, name->as_text(), name->where);
  use.by_path = names_a_file(name->text);
  const Node* id = entry.find("id");
  use.label = id != nullptr ? read_label(*id) : std::string(use.plugin->name());

  Node arguments = entry;
  arguments.erase("plugin");
  arguments.erase("id");
  if (const Node* shadow = entry.find("shadow"); shadow != nullptr && role == RIFFLE_MONITOR) {
    use.shadow = shadow->as_bool();
    arguments.erase("shadow");
  }
  use.arguments = resolve_arguments(*use.plugin, arguments);
  return use;
}

Node to_config(const PluginUse& use) {
  Node entry;
  entry.set("plugin", Node::of_text(written_name(use)));
  if (use.label != use.plugin->name()) entry.set("id", Node::of_text(use.label));
  if (use.shadow) entry.set("shadow", Node::of_bool(true));
  for (const Node& argument : use.arguments.children) entry.children.push_back(argument);
  return entry;
}

FilterEntry read_filter_entry(const Node& entry, Registry& registry) {
  if (!entry.is(Node::Kind::Table))
    entry.refuse("a table, such as { PLUGIN = ARGUMENT, cost = 1 }");
  FilterEntry filter;
  filter.name = entry.key;
  filter.where = entry.where;
  Node rest = entry;
  if (const Node* cost = entry.find("cost"); cost != nullptr && cost->is(Node::Kind::Table)) {
    cost->allow_only({"column"}, "a cost");
    const Node* column = cost->find("column");
    if (column == nullptr || !column->is(Node::Kind::Text))
      cost->refuse(R"(a number or { column = "NAME" })");
    filter.cost_column = *column;
  } else if (cost != nullptr) {
    filter.cost = cost->as_real(0, INFINITY);
  }
  if (const Node* selectivity = entry.find("selectivity"))
    filter.selectivity = selectivity->as_real(0, 1);
  if (const Node* after = entry.find("after")) filter.guards = after->as_texts();
  for (const char* own : {"cost", "selectivity", "after"}) rest.erase(own);
  if (rest.children.size() == 1 && !registry.find(RIFFLE_FILTER, rest.children[0].key))
    filter.calls = take_calls(rest);
  if (!rest.children.empty())
    filter.use = read_filter_plugin(std::move(rest), registry, filter.calls);
  return filter;
}

Node to_config(const FilterEntry& filter) {
  Node entry;
  entry.key = filter.name;
  if (filter.use) {
    const std::vector<riffle_param>& params = filter.use->plugin->params;
    entry.children = filter.use->arguments.children;
    if (params.empty()) entry.children.push_back(Node::of_bool(true));
    entry.children.front().key = written_name(*filter.use);
  }
  if (filter.cost) entry.set("cost", Node::of_real(*filter.cost));
  if (filter.cost_column) entry.set("cost", Node()).set("column", *filter.cost_column);
  if (filter.selectivity) entry.set("selectivity", Node::of_real(*filter.selectivity));
  if (!filter.guards.empty())
    entry.set("after", Node::of(Node::Kind::List)).children = filter.guards;
  if (filter.calls) entry.set("calls", filter.calls->as_written);
  return entry;
}

}  // namespace riffle::host

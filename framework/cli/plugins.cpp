#include <cmath>

#include "cli/command.hpp"
#include "experiment/strategies.hpp"
#include "support/json.hpp"

namespace riffle::cli {
namespace {

using host::Json;
using host::LoadedPlugin;
using host::Node;

Json to_json(const riffle_param& param) {
  constexpr std::array kTypes = {"", "bool", "integer", "real", "text"};
  const auto has = [&](std::uint32_t flag) { return (param.flags & flag) != 0; };
  const char* many = has(RIFFLE_PARAM_RANGE) ? "range" : "list";
  Json json{{"name", param.name},
            {"type", has(RIFFLE_PARAM_PATH) ? "path" : kTypes.at(param.type)},
            {"shape", has(RIFFLE_PARAM_LIST | RIFFLE_PARAM_RANGE) ? many : "single"},
            {"required", has(RIFFLE_PARAM_REQUIRED)},
            {"default", param.default_value.type == RIFFLE_MISSING
                            ? Json()
                            : host::to_json(host::to_node(param.default_value))},
            {"allowed", host::describe_values(param)},
            {"help", param.help}};
  if (std::isfinite(param.min)) json[has(RIFFLE_PARAM_MIN_EXCLUDED) ? "above" : "min"] = param.min;
  if (std::isfinite(param.max)) json[has(RIFFLE_PARAM_MAX_EXCLUDED) ? "below" : "max"] = param.max;
  for (const char* choice : std::span(param.choices, param.choice_count))
    json["choices"].push_back(choice);
  return json;
}

std::string as_json(const std::vector<const LoadedPlugin*>& plugins) {
  Json list = Json::array();
  for (const LoadedPlugin* plugin : plugins) {
    Json parameters = Json::array();
    for (const riffle_param& param : plugin->params) parameters.push_back(to_json(param));
    list.push_back({{"role", plugin->role_name()},
                    {"name", plugin->descriptor.name},
                    {"summary", plugin->descriptor.summary},
                    {"citation", plugin->descriptor.citation},
                    {"oracle", plugin->is_oracle()},
                    {"path", plugin->path.string()},
                    {"parameters", parameters}});
  }
  return host::json_text(list, 2) + "\n";
}

std::string summary_of(const Node& strategy) {
  const Node* summary = strategy.find("summary");
  return summary != nullptr ? summary->text : "";
}

std::string as_list(const std::vector<const LoadedPlugin*>& plugins,
                    const std::vector<Node>& strategies) {
  std::string text;
  int role = RIFFLE_NONE;
  for (const LoadedPlugin* plugin : plugins) {
    if (std::exchange(role, plugin->descriptor.role) != plugin->descriptor.role)
      text += fmt::format("{}s\n", plugin->role_name());
    text += fmt::format("  {:<15} {}\n", plugin->name(), plugin->descriptor.summary);
  }
  text += "strategies\n";
  for (const Node& strategy : strategies)
    text += fmt::format("  {:<15} {}\n", strategy.key, summary_of(strategy));
  return text + "\n`riffle plugins NAME` shows the parameters.\n";
}

std::string in_detail(const std::vector<const LoadedPlugin*>& plugins,
                      const std::vector<Node>& strategies) {
  std::string text;
  for (const LoadedPlugin* plugin : plugins) {
    text += fmt::format("\n{}{}: {}\n", plugin->title(), plugin->is_oracle() ? " (oracle)" : "",
                        plugin->descriptor.summary);
    if (*plugin->descriptor.citation != '\0')
      text += fmt::format("  source: {}\n", plugin->descriptor.citation);
    text += fmt::format("  file: {}\n", plugin->path.string());
    for (const riffle_param& param : plugin->params) {
      std::string value = (param.flags & RIFFLE_PARAM_REQUIRED) != 0 ? ", required" : ", optional";
      if (param.default_value.type != RIFFLE_MISSING)
        value = " = " + host::to_node(param.default_value).to_inline();
      text += fmt::format("\n  {}{}  ({})\n      {}\n", param.name, value,
                          host::describe_values(param), param.help);
    }
  }
  for (const Node& strategy : strategies) {
    text += fmt::format("\nstrategy \"{}\": {}\n", strategy.key, summary_of(strategy));
    for (const Node& role : strategy.children) {
      if (role.key != "summary") text += fmt::format("  {} = {}\n", role.key, role.to_inline());
    }
  }
  return text.substr(1);
}

int list_plugins(const Invocation& invocation) {
  host::Registry registry = invocation.registry();
  std::vector<const LoadedPlugin*> plugins = registry.all();
  std::vector<Node> strategies = host::Strategies(registry).all();
  const bool named = !invocation.operands.empty();
  if (named) {
    const std::string& name = invocation.operands[0];
    std::vector<std::string> known;
    known.reserve(plugins.size() + strategies.size());
    for (const LoadedPlugin* plugin : plugins) known.emplace_back(plugin->name());
    for (const Node& strategy : strategies) known.push_back(strategy.key);
    std::erase_if(plugins, [&](const LoadedPlugin* plugin) { return plugin->name() != name; });
    std::erase_if(strategies, [&](const Node& strategy) {
      return strategy.key != name || invocation.has("json");
    });
    if (host::names_a_file(name)) plugins = registry.load(name);
    if (plugins.empty() && strategies.empty()) {
      std::erase(known, name);
      throw host::InputError(
          fmt::format("there is no plugin \"{}\"; {}", name, host::suggest(name, known)));
    }
  }
  if (invocation.has("json")) {
    fmt::print("{}", as_json(plugins));
  } else {
    fmt::print("{}", host::printable(named ? in_detail(plugins, strategies)
                                           : as_list(plugins, strategies)));
  }
  return 0;
}

void declare_plugins(po::options_description& options) {
  options.add_options()("json", "describe the plugins as JSON");
}

const Command kPlugins({"plugins", "[NAME]", "List the plugins and strategies, or describe one", 0,
                        1, declare_plugins, list_plugins});

}  // namespace
}  // namespace riffle::cli

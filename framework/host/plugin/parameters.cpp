#include "plugin/parameters.hpp"

#include <fmt/ranges.h>

#include <climits>
#include <cmath>
#include <riffle/duration.hpp>
#include <riffle/value.hpp>

#include "plugin/paths.hpp"

namespace riffle::host {
namespace {

using Kind = Node::Kind;

bool has(const riffle_param& param, std::uint32_t flag) { return (param.flags & flag) != 0; }

bool in_bounds(const riffle_param& param, double value) {
  return std::isfinite(value) &&
         (has(param, RIFFLE_PARAM_MIN_EXCLUDED) ? value > param.min : value >= param.min) &&
         (has(param, RIFFLE_PARAM_MAX_EXCLUDED) ? value < param.max : value <= param.max);
}

/// Converts the element to the declared type, and says whether it is allowed.
bool fit_element(const riffle_param& param, Node& node) {
  if (param.type == RIFFLE_BOOL) return node.is(Kind::Bool);
  if (param.type == RIFFLE_TEXT) {
    const std::span choices(param.choices, param.choice_count);
    return node.is(Kind::Text) && (choices.empty() || std::ranges::count(choices, node.text) > 0);
  }
  double value = node.number();
  if (has(param, RIFFLE_PARAM_DURATION) && node.is(Kind::Text)) {
    if (const auto duration = parse_duration(node.text, "s"))
      value = std::chrono::duration<double>(*duration).count();
  }
  if (!in_bounds(param, value)) return false;
  if (param.type == RIFFLE_REAL) {
    node.kind = Kind::Real;
    node.real = value;
  } else if (node.is(Kind::Real)) {  // items = 1e6
    if (value != std::floor(value) || std::abs(value) > 0x1p53) return false;
    node.kind = Kind::Integer;
    node.integer = static_cast<std::int64_t>(value);
  }
  return true;
}

std::optional<Node> fit(const riffle_param& param, Node node) {
  const bool range = has(param, RIFFLE_PARAM_RANGE);
  if (!range && !has(param, RIFFLE_PARAM_LIST)) {
    return fit_element(param, node) ? std::optional(node) : std::nullopt;
  }
  if (!node.is(Kind::List)) {
    const Node element = node;
    node.children.assign(range ? 2 : 1, element);
    node.kind = Kind::List;
  }
  for (Node& element : node.children) {
    if (!fit_element(param, element)) return std::nullopt;
  }
  if (range &&
      (node.children.size() != 2 || node.children[0].number() > node.children[1].number())) {
    return std::nullopt;
  }
  return node;
}

/// A list parameter named LIST[].KEY is written LIST = [{ KEY = ... }, ...], and gets that key's
/// value from each table. Any other parameter has no key.
struct Spelling {
  explicit Spelling(const riffle_param& param) : name(param.name) {
    const std::size_t mark = name.find("[].");
    if (mark == std::string::npos || !has(param, RIFFLE_PARAM_LIST) ||
        has(param, RIFFLE_PARAM_PATH))
      return;
    key = name.substr(mark + 3);
    name.resize(mark);
  }

  std::string name;
  std::string key;
};

void resolve_paths(Node& node) {
  if (node.is(Kind::Text)) {
    node.text = resolve_path(node.text, node.where);
    return;
  }
  std::vector<Node> files;
  for (const Node& pattern : node.children) {
    for (std::string& file : expand_pattern(pattern.text, node.where)) {
      files.push_back(Node::of_text(std::move(file)));
    }
  }
  node.children = std::move(files);
}

std::vector<std::string> path_arguments(const PluginUse& use) {
  std::vector<std::string> paths;
  for (const riffle_param& param : use.plugin->params) {
    const Node* argument = use.arguments.find(param.name);
    if (argument == nullptr || !has(param, RIFFLE_PARAM_PATH)) continue;
    for (const Node& path : argument->as_texts()) paths.push_back(path.text);
  }
  return paths;
}

std::string describe_bounds(const riffle_param& param) {
  // The limits of a 32-bit member say nothing about the parameter's meaning.
  const bool low = param.min > INT_MIN;
  const bool high = std::isfinite(param.max) && param.max != INT_MAX;
  const bool open_low = has(param, RIFFLE_PARAM_MIN_EXCLUDED);
  const bool open_high = has(param, RIFFLE_PARAM_MAX_EXCLUDED);
  if (low && high && !open_low && !open_high)
    return fmt::format(" from {} to {}", param.min, param.max);
  std::string text;
  if (low) text += fmt::format(" {} {}", open_low ? "above" : "of at least", param.min);
  if (low && high) text += " and";
  if (high) text += fmt::format(" {} {}", open_high ? "below" : "at most", param.max);
  return text;
}

/// Checks one key in each table of a list. One table is a list of one.
void fit_key(const LoadedPlugin& plugin, const riffle_param& param, Node& list) {
  const Spelling own(param);
  std::vector<std::string> keys;
  for (const riffle_param& other : plugin.params) {
    if (const Spelling spelling(other); spelling.name == own.name) keys.push_back(spelling.key);
  }
  if (!list.is(Kind::List)) {
    const Node only = list;
    list.children = {only};
    list.kind = Kind::List;
  }
  for (Node& table : list.children) {
    const std::string owner = fmt::format("each \"{}\" of {}", own.name, plugin.title());
    if (table.is(Kind::Table)) table.allow_only(keys, owner);
    Node* value = table.find(own.key);
    if (value == nullptr) {
      throw InputError(table.where, fmt::format("{} must be a table with \"{}\", not {}", owner,
                                                fmt::join(keys, "\", \""), table.to_inline()));
    }
    if (!fit_element(param, *value)) {
      throw InputError(value->where,
                       fmt::format("{}: \"{}\" in \"{}\" must be {}, not {}", plugin.title(),
                                   own.key, own.name, describe_values(param), value->to_inline()));
    }
  }
}

}  // namespace

std::string describe_values(const riffle_param& param) {
  std::string element = has(param, RIFFLE_PARAM_PATH) ? "a path" : "a text";
  if (param.type == RIFFLE_BOOL) element = "true or false";
  if (param.type == RIFFLE_INTEGER) element = "a whole number" + describe_bounds(param);
  if (param.type == RIFFLE_REAL) element = "a number" + describe_bounds(param);
  if (has(param, RIFFLE_PARAM_DURATION)) element += ", or a duration such as \"5min\"";
  for (int i = 0; i < param.choice_count; ++i) {
    element = fmt::format("{} \"{}\"", i == 0 ? "one of" : element + ",", param.choices[i]);
  }
  if (has(param, RIFFLE_PARAM_RANGE)) return "a range [low, high], each " + element;
  const bool list = has(param, RIFFLE_PARAM_LIST) && Spelling(param).key.empty();
  return list ? "a list, each " + element : element;
}

Node to_node(const riffle_value& value) {
  if (value.type == RIFFLE_BOOL) return Node::of_bool(value.integer != 0);
  if (value.type == RIFFLE_INTEGER) return Node::of_integer(value.integer);
  if (value.type == RIFFLE_REAL) return Node::of_real(value.real);
  if (value.type != RIFFLE_LIST) return Node::of_text(std::string(Value(value).text()));
  Node list = Node::of(Kind::List);
  for (const riffle_value& element :
       std::span(static_cast<const riffle_value*>(value.data), value.length)) {
    list.children.push_back(to_node(element));
  }
  return list;
}

Node resolve_arguments(const LoadedPlugin& plugin, const Node& given) {
  std::vector<std::string> names;
  names.reserve(plugin.params.size());
  for (const riffle_param& param : plugin.params) {
    const Spelling spelling(param);
    if (std::ranges::count(names, spelling.name) == 0) names.push_back(spelling.name);
  }
  for (const Node& argument : given.children) {
    if (std::ranges::count(names, argument.key) > 0) continue;
    throw InputError(argument.where,
                     fmt::format("{} has no parameter \"{}\"; {}", plugin.title(), argument.key,
                                 names.empty() ? "it takes none" : suggest(argument.key, names)));
  }

  Node resolved;
  resolved.where = given.where;
  for (const riffle_param& param : plugin.params) {
    const Spelling spelling(param);
    const Node* argument = given.find(spelling.name);
    if (argument == nullptr && has(param, RIFFLE_PARAM_REQUIRED)) {
      throw InputError(given.where, fmt::format("{} needs the parameter \"{}\": {}", plugin.title(),
                                                spelling.name, param.help));
    }
    if (!spelling.key.empty()) {
      if (resolved.find(spelling.name) == nullptr)
        resolved.set(spelling.name, argument != nullptr ? *argument : Node::of(Kind::List));
      fit_key(plugin, param, *resolved.find(spelling.name));
      continue;
    }
    if (argument == nullptr && param.default_value.type == RIFFLE_MISSING) continue;
    Node value = argument != nullptr ? *argument : to_node(param.default_value);
    if (argument == nullptr) value.where = given.where;
    std::optional<Node> fitted = fit(param, value);
    if (!fitted) {
      const bool overflows = param.max == INT_MAX && value.number() > param.max;
      throw InputError(value.where, fmt::format("{}: {}\"{}\" must be {}{}, not {}", plugin.title(),
                                                argument != nullptr ? "" : "the default of ",
                                                param.name, describe_values(param),
                                                overflows ? " below 2^31" : "", value.to_inline()));
    }
    if (has(param, RIFFLE_PARAM_PATH)) resolve_paths(*fitted);
    resolved.set(param.name, std::move(*fitted));
  }
  return resolved;
}

std::vector<std::filesystem::path> PluginUse::input_files() const {
  std::vector<std::filesystem::path> files;
  for (const std::string& path : path_arguments(*this)) {
    if (path != "-" && std::filesystem::is_regular_file(path)) files.emplace_back(path);
  }
  return files;
}

std::optional<std::string> PluginUse::piped_input() const {
  for (const std::string& path : path_arguments(*this)) {
    if (path == "-" || std::filesystem::is_other(path)) return path;
  }
  return std::nullopt;
}

ArgumentValues::ArgumentValues(const PluginUse& use) {
  for (const riffle_param& param : use.plugin->params) {
    const Spelling spelling(param);
    const Node* argument = use.arguments.find(spelling.name);
    if (spelling.key.empty() || argument == nullptr) {
      values_.push_back(argument != nullptr ? view(*argument) : riffle_value{});
      continue;
    }
    std::vector<riffle_value>& column = lists_.emplace_back();
    for (const Node& table : argument->children) column.push_back(view(*table.find(spelling.key)));
    values_.push_back({RIFFLE_LIST, 0, 0, column.data(), std::ssize(column)});
  }
}

riffle_value ArgumentValues::view(const Node& node) {
  if (node.is(Kind::Bool)) return Value::of_bool(node.integer != 0).raw();
  if (node.is(Kind::Integer)) return Value::of_integer(node.integer).raw();
  if (node.is(Kind::Real)) return Value::of_real(node.real).raw();
  if (node.is(Kind::Text)) return Value::of_text(node.text).raw();
  std::vector<riffle_value>& elements = lists_.emplace_back();
  for (const Node& element : node.children) elements.push_back(view(element));
  return {RIFFLE_LIST, 0, 0, elements.data(), std::ssize(elements)};
}

}  // namespace riffle::host

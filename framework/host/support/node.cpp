#include "support/node.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/quoting.hpp"

namespace riffle::host {
namespace {

std::string entry(const Node& node) { return toml_key(node.key) + " = " + node.to_inline(); }

}  // namespace

Node Node::of(Kind kind) {
  Node node;
  node.kind = kind;
  return node;
}

Node Node::of_bool(bool value) {
  Node node = of(Kind::Bool);
  node.integer = value ? 1 : 0;
  return node;
}

Node Node::of_integer(std::int64_t value) {
  Node node = of(Kind::Integer);
  node.integer = value;
  return node;
}

Node Node::of_real(double value) {
  Node node = of(Kind::Real);
  node.real = value;
  return node;
}

Node Node::of_text(std::string value) {
  Node node = of(Kind::Text);
  node.text = std::move(value);
  return node;
}

Node Node::of_texts(const std::vector<std::string>& values) {
  Node list = of(Kind::List);
  for (const std::string& value : values) list.children.push_back(of_text(value));
  return list;
}

double Node::number() const {
  if (is(Kind::Integer)) return static_cast<double>(integer);
  return is(Kind::Real) ? real : NAN;
}

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Node::key);
  return is(Kind::Table) && found != children.end() ? &*found : nullptr;
}

Node* Node::find(std::string_view name) {
  return const_cast<Node*>(static_cast<const Node&>(*this).find(name));
}

Node& Node::set(const std::string& name, Node value) {
  value.key = name;
  if (Node* existing = find(name)) return *existing = std::move(value);
  return children.emplace_back(std::move(value));
}

void Node::erase(std::string_view name) {
  std::erase_if(children, [&](const Node& child) { return child.key == name; });
}

void Node::refuse(std::string_view expected) const {
  constexpr std::size_t kLongestShown = 60;
  std::string shown = to_inline();
  if (shown.size() > kLongestShown) shown = is(Kind::Text) ? "a long text" : "a list or table";
  throw InputError(where, fmt::format("\"{}\" must be {}, not {}", key, expected, shown));
}

const Node& Node::as_table() const {
  if (!is(Kind::Table)) refuse("a table");
  return *this;
}

bool Node::as_bool() const {
  if (!is(Kind::Bool)) refuse("true or false");
  return integer != 0;
}

const std::string& Node::as_text() const {
  if (!is(Kind::Text)) refuse("a text in quotes");
  return text;
}

std::int64_t Node::as_integer(std::int64_t min, std::int64_t max) const {
  if (is(Kind::Integer) && integer >= min && integer <= max) return integer;
  refuse(max == std::numeric_limits<std::int64_t>::max()
             ? fmt::format("a whole number of at least {}", min)
             : fmt::format("a whole number from {} to {}", min, max));
}

double Node::as_real(double min, double max) const {
  const double value = number();
  if (std::isfinite(value) && value >= min && value <= max) return value;
  refuse(std::isinf(max) ? fmt::format("a finite number of at least {}", min)
                         : fmt::format("a number from {} to {}", min, max));
}

std::vector<Node> Node::as_texts() const {
  if (is(Kind::Text)) return {*this};
  const auto is_text = [](const Node& child) { return child.is(Kind::Text); };
  if (!is(Kind::List) || !std::ranges::all_of(children, is_text))
    refuse("a list of names in quotes");
  return children;
}

void Node::allow_only(const std::vector<std::string>& keys, std::string_view owner) const {
  for (const Node& child : as_table().children) {
    if (std::ranges::find(keys, child.key) == keys.end()) {
      throw InputError(child.where, fmt::format("{} has no key \"{}\"; {}", owner, child.key,
                                                suggest(child.key, keys)));
    }
  }
}

std::string Node::to_inline() const {
  if (is(Kind::Bool)) return integer != 0 ? "true" : "false";
  if (is(Kind::Integer)) return std::to_string(integer);
  if (is(Kind::Text)) return in_quotes(text);
  if (is(Kind::Real)) {
    const std::string digits = fmt::format("{}", real);
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
  }
  std::string inside;
  for (const Node& child : children) {
    if (!inside.empty()) inside += ", ";
    inside += is(Kind::Table) ? entry(child) : child.to_inline();
  }
  return is(Kind::Table) ? "{ " + inside + " }" : "[" + inside + "]";
}

std::string Node::to_document() const {
  std::string values;
  std::string sections;
  for (const Node& child : children) {
    if (!child.is(Kind::Table)) {
      values += entry(child) + "\n";
      continue;
    }
    sections += "\n[" + toml_key(child.key) + "]\n";
    for (const Node& inner : child.children) sections += entry(inner) + "\n";
  }
  return values + sections;
}

}  // namespace riffle::host

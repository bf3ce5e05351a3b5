#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "support/node.hpp"

namespace riffle::host {

using Json = nlohmann::ordered_json;

/// On one line by default. Bytes that are not UTF-8, as a path may have, are replaced.
inline std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline Json to_json(const Node& node) {
  if (node.is(Node::Kind::Bool)) return node.integer != 0;
  if (node.is(Node::Kind::Integer)) return node.integer;
  // JSON has no infinity.
  if (node.is(Node::Kind::Real))
    return std::isfinite(node.real) ? Json(node.real) : Json(node.to_inline());
  if (node.is(Node::Kind::Text)) return node.text;
  Json json = node.is(Node::Kind::List) ? Json::array() : Json::object();
  for (const Node& child : node.children)
    (json.is_array() ? json.emplace_back() : json[child.key]) = to_json(child);
  return json;
}

}  // namespace riffle::host

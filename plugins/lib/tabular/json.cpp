#include "json.hpp"

#include <nlohmann/json.hpp>

#include "limits.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

using Json = nlohmann::json;

/// Copies the object out as strict JSON: Python writes NaN and Infinity, which JSON lacks.
std::optional<std::size_t> frame(std::string_view text, std::string& object) {
  int depth = 0;
  bool in_string = false;
  for (std::string_view rest = text; !rest.empty();) {
    if (!in_string && take(rest, "NaN")) {
      object += "null";
    } else if (!in_string && take(rest, "Infinity")) {
      object += "\"inf\"";
    } else if (!in_string && take(rest, "-Infinity")) {
      object += "\"-inf\"";
    } else {
      const char c = rest.front();
      const std::string_view piece = rest.substr(0, in_string && c == '\\' ? 2 : 1);
      object += piece;
      rest.remove_prefix(piece.size());
      if (c == '"') in_string = !in_string;
      if (in_string && c == '\n') throw Malformed("a JSON string is not closed on its line");
      if (in_string) continue;
      if ((c == '{' || c == '[') && ++depth > kMaxNesting) {
        throw Malformed("the record is nested deeper than the limit of " +
                        std::to_string(kMaxNesting) +
                        " levels; flatten it, or look for a bracket that is never closed");
      }
      if ((c == '}' || c == ']') && --depth == 0) return text.size() - rest.size();
    }
  }
  return std::nullopt;
}

void flatten(const Json& object, const std::string& prefix, JsonMembers& members) {
  constexpr std::size_t kMaxName = 1000;
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    std::string name = prefix + key;
    if (name.size() > kMaxName || members.size() == kMaxColumns) {
      throw Malformed("the limits are " + std::to_string(kMaxColumns) + " keys of " +
                      std::to_string(kMaxName) + " bytes, and the record passes one at " +
                      quote(name) + "; keep such data in a list or a string");
    }
    if (value.is_object()) {
      flatten(value, name + '.', members);
    } else if (value.is_string()) {
      members.emplace_back(std::move(name), Cell{value.get<std::string>(), true});
    } else {
      members.emplace_back(std::move(name), Cell{value.is_null() ? "" : value.dump()});
    }
  }
}

}  // namespace

std::optional<std::size_t> split_object(std::string_view text, bool at_end, JsonMembers& members) {
  if (text.empty()) return std::nullopt;
  if (text.front() != '{') {
    throw Malformed("a record is a JSON object in braces, but this is " +
                    quote(text.substr(0, text.find_first_of("\r\n"))) +
                    "; remove it, or set \"format\" if the file is not JSON");
  }
  std::string object;
  const std::optional<std::size_t> length = frame(text, object);
  if (!length && at_end) throw Malformed("the record is never closed; the file may be cut short");
  if (!length) return std::nullopt;
  members.clear();
  try {
    flatten(Json::parse(object), "", members);
  } catch (const Json::exception& error) {
    // Without the library's own code and position, and without its copy of the text.
    std::string_view reason = error.what();
    reason = reason.substr(0, reason.find("; last read"));
    const std::size_t dash = reason.find(" - ");
    reason.remove_prefix(dash != std::string_view::npos ? dash + 3 : reason.find(' ') + 1);
    throw Malformed("the record is not valid JSON (" + std::string(reason.substr(0, 200)) +
                    "); mend or remove it");
  }
  return length;
}

}  // namespace riffle::tabular

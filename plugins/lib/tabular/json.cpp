#include "json.hpp"

#include <nlohmann/json.hpp>

#include "limits.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

using Json = nlohmann::json;

/// An object as strict JSON. A real outside any list is replaced by its place in `reals`, since the
/// parser would round it to a double.
struct Framed {
  std::string json;
  std::vector<std::string_view> reals;
};

/// Takes a \u escape of the first half of a surrogate pair, or of the second.
bool take_surrogate(std::string_view& text, std::string_view second_digits) {
  const bool found = text.size() >= 6 && text.starts_with("\\u") && lower(text[2]) == 'd' &&
                     second_digits.find(lower(text[3])) != std::string_view::npos;
  if (found) text.remove_prefix(6);
  return found;
}

/// Half a pair, as in a text that was cut inside an emoji, becomes the replacement character.
void copy_escape(std::string_view& text, std::string& json) {
  const std::string_view start = text;
  const bool first_half = take_surrogate(text, "89ab");
  if (first_half != take_surrogate(text, "cdef")) {
    json += "\ufffd";
    return;
  }
  if (!first_half) text.remove_prefix(std::min<std::size_t>(text.size(), 2));
  json.append(start.begin(), text.begin());
}

void copy_number(std::string_view& text, Framed& object) {
  constexpr std::size_t kDigitsOfAnInteger = 18;
  const std::string_view number = take_while(text, [](char c) {
    return is_digit(c) || c == '-' || c == '+' || c == '.' || lower(c) == 'e';
  });
  const bool whole =
      number.size() <= kDigitsOfAnInteger && number.find_first_of(".eE") == std::string_view::npos;
  if (whole || !Json::accept(number)) {
    object.json += number;
    return;
  }
  (object.json += std::to_string(object.reals.size())) += ".0";
  object.reals.push_back(number);
}

/// Copies the object out. Python writes NaN and Infinity, which JSON lacks.
std::optional<std::size_t> frame(std::string_view text, Framed& framed) {
  std::string& object = framed.json;
  int depth = 0;
  int lists = 0;
  bool in_string = false;
  for (std::string_view rest = text; !rest.empty();) {
    if (in_string && rest.front() == '\\') {
      copy_escape(rest, object);
    } else if (!in_string && take(rest, "NaN")) {
      object += "null";
    } else if (!in_string && take(rest, "Infinity")) {
      object += "\"inf\"";
    } else if (!in_string && take(rest, "-Infinity")) {
      object += "\"-inf\"";
    } else if (!in_string && lists == 0 && (is_digit(rest.front()) || rest.front() == '-')) {
      copy_number(rest, framed);
    } else {
      const char c = rest.front();
      object += c;
      rest.remove_prefix(1);
      if (c == '"') in_string = !in_string;
      if (in_string && c == '\n') throw Malformed("a JSON string is not closed on its line");
      if (in_string) continue;
      lists += c == '[' ? 1 : c == ']' ? -1 : 0;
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

void flatten(const Json& object, const std::string& prefix,
             const std::vector<std::string_view>& reals, JsonMembers& members) {
  constexpr std::size_t kMaxName = 1000;
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    std::string name = prefix + key;
    if (name.size() > kMaxName || members.size() == kMaxColumns) {
      throw Malformed("the limits are " + std::to_string(kMaxColumns) + " keys of " +
                      std::to_string(kMaxName) + " bytes, and the record passes one at " +
                      quote(name) + "; keep such data in a list or a string");
    }
    if (value.is_object()) {
      flatten(value, name + '.', reals, members);
    } else if (value.is_number_float()) {
      members.emplace_back(std::move(name), Cell{std::string(reals.at(value.get<std::size_t>()))});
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
  Framed object;
  const std::optional<std::size_t> length = frame(text, object);
  if (!length && at_end) throw Malformed("the record is never closed; the file may be cut short");
  if (!length) return std::nullopt;
  members.clear();
  try {
    flatten(Json::parse(object.json), "", object.reals, members);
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

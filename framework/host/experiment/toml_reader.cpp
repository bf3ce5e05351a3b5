#include "experiment/toml_reader.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "experiment/toml_library.hpp"
#include "support/limits.hpp"

namespace riffle::host {
namespace {

/// toml++ bounds the nesting of values but not of dotted keys, and recurses over both. This counts
/// the dots in each stretch that could be one key; a number has only one.
void check_key_depth(std::string_view text, const std::shared_ptr<const Source>& source) {
  int line = 1;
  int dots = 0;
  std::string_view closing;  // of the string or comment that is open
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n') ++line;
    if (closing.empty()) {
      if (c == '"' || c == '\'') {
        closing = text.substr(at, text.substr(at, 3) == std::string(3, c) ? 3 : 1);
        at += closing.size() - 1;
      }
      if (c == '#') closing = "\n";
      if (c == '\n' || c == ',' || c == '=' || c == '#') dots = 0;
      if (c == '.' && ++dots >= limits::kKeyParts) {
        throw InputError({source, line}, fmt::format("a key may nest at most {} parts; shorten it",
                                                     limits::kKeyParts));
      }
    } else if (c == '\\' && closing[0] == '"') {
      if (text.substr(at + 1, 1) != "\n") ++at;
    } else if (text.substr(at).starts_with(closing)) {
      // A multi-line string may end in quotes of its own.
      at = closing.size() == 3 ? std::min(text.find_first_not_of(c, at), text.size()) - 1 : at;
      closing = {};
    }
  }
}

Node convert(const toml::node& value, const std::string& key,
             const std::shared_ptr<const Source>& source) {
  Node node;
  if (const toml::table* table = value.as_table()) {
    // toml++ sorts the keys; the written order gives filters and queries their indices.
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [name, child] : *table) entries.emplace_back(&name, &child);
    std::ranges::stable_sort(entries, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [name, child] : entries) {
      node.children.push_back(convert(*child, std::string(name->str()), source));
    }
  } else if (const toml::array* list = value.as_array()) {
    node.kind = Node::Kind::List;
    for (const toml::node& child : *list) node.children.push_back(convert(child, key, source));
  } else if (value.is_boolean()) {
    node = Node::of_bool(value.as_boolean()->get());
  } else if (value.is_integer()) {
    node = Node::of_integer(value.as_integer()->get());
  } else if (value.is_floating_point()) {
    node = Node::of_real(value.as_floating_point()->get());
  } else if (value.is_string()) {
    node = Node::of_text(value.as_string()->get());
  } else {  // A date or time, which plugins take as text.
    std::ostringstream spelled;
    value.visit([&](const auto& scalar) { spelled << scalar; });
    node = Node::of_text(spelled.str());
  }
  node.key = key;
  node.where = {source, static_cast<int>(value.source().begin.line)};
  return node;
}

}  // namespace

Node parse_toml(std::string_view text, Source source) {
  const auto shared = std::make_shared<const Source>(std::move(source));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw InputError({shared}, "this is UTF-16, which TOML does not allow; save it as UTF-8");
  }
  check_key_depth(text, shared);
  try {
    Node root = convert(toml::parse(text), "", shared);
    root.where.line = 0;
    return root;
  } catch (const toml::parse_error& error) {
    const bool encoding = error.description().find("utf-8") != std::string_view::npos;
    throw InputError({shared, static_cast<int>(error.source().begin.line)},
                     fmt::format("this is not valid TOML: {}{}", error.description(),
                                 encoding ? "; save the file as UTF-8" : ""));
  }
}

Node read_toml(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::string block(std::size_t{1} << 16, '\0');
  while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0) {
    text.append(block, 0, file.gcount());
    if (std::ssize(text) > limits::kExperimentBytes) {
      throw InputError(
          fmt::format("{}: an experiment file may have at most {} MiB; is this the right file?",
                      path.string(), limits::kExperimentBytes >> 20));
    }
  }
  if (!file.eof()) {
    throw InputError(
        fmt::format("cannot read {}: {}; check the path", path.string(), std::strerror(errno)));
  }
  return parse_toml(text, {path.string(), std::filesystem::absolute(path).parent_path()});
}

}  // namespace riffle::host

#include "experiment/toml_reader.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "support/limits.hpp"

namespace riffle::host {
namespace {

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

#include "batch/identity.hpp"

#include <fmt/ranges.h>

#include "experiment/toml_reader.hpp"
#include "support/file_hashes.hpp"
#include "support/sha256.hpp"

namespace riffle::host {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(path, folder).in2 == folder.end();
}

std::string by_contents(const fs::path& name, const std::string& file) {
  return fmt::format("{} {}", name.string(), remembered_sha256(file));
}

/// Writes the absolute paths of an experiment in ways that a move does not change.
class PathRewriter {
 public:
  PathRewriter(const Node& config, const std::vector<std::string>& inputs, fs::path home)
      : inputs_(inputs.begin(), inputs.end()), unnamed_(inputs_), home_(std::move(home)) {
    note_named(config);
  }

  void rewrite(Node& node) const {
    if (node.key.starts_with('/')) node.key = plugin(node.key);
    if (node.text.starts_with('/'))
      node.text = node.key == "plugin" ? plugin(node.text) : argument(node.text);
    for (Node& child : node.children) rewrite(child);
  }

 private:
  void note_named(const Node& node) {
    unnamed_.erase(node.text);
    for (const Node& child : node.children) note_named(child);
  }

  /// Its place in the study counts, as it may read its neighbours without declaring them.
  std::string plugin(const fs::path& path) const {
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return path;
    return by_contents(lies_in(path, home_) ? path.lexically_relative(home_) : path.filename(),
                       path);
  }

  std::string argument(const std::string& text) const {
    const fs::path path = text;
    if (inputs_.contains(text)) return by_contents(path.filename(), text);
    std::string listing;
    for (const std::string& file : unnamed_) {
      if (file.starts_with(text + "/"))
        listing += "\n" + by_contents(file.substr(text.size()), file);
    }
    if (lies_in(path, home_) || (!listing.empty() && lies_in(home_, path)))
      return fmt::format("folder {}{}", path.lexically_relative(home_).string(), listing);
    // Of a folder elsewhere in which nothing is hashed, only the path is known.
    return listing.empty() ? text : path.filename().string() + listing;
  }

  std::set<std::string> inputs_;
  std::set<std::string> unnamed_;  ///< those that only a plugin declared
  fs::path home_;
};

/// The folders that moved, the innermost first, each with its old place.
using Moves = std::vector<std::pair<fs::path, fs::path>>;

std::string moved_back(const std::string& text, const Moves& moves) {
  for (const auto& [now, before] : moves) {
    if (lies_in(text, now)) return before.string() + text.substr(now.string().size());
  }
  return text;
}

void move_back(Node& node, const Moves& moves) {
  node.key = moved_back(node.key, moves);
  node.text = moved_back(node.text, moves);
  for (Node& child : node.children) move_back(child, moves);
}

Node parsed(const std::string& config) {
  return parse_toml(config, {"the resolved experiment", "/"});
}

}  // namespace

Identity Identity::portable(const std::string& config, const Dependencies& dependencies,
                            const fs::path& home) {
  Node tree = parsed(config);
  tree.erase("remember");  // It changes what is spent, and no result.
  PathRewriter(tree, dependencies.input_files, home).rewrite(tree);
  // Not in the order of their paths, which changes when only some of them move.
  std::multiset<std::string> inputs;
  for (const std::string& file : dependencies.input_files)
    inputs.insert(by_contents(fs::path(file).filename(), file));
  return {tree.to_document(), sha256(fmt::format("{}{}", fmt::join(dependencies.plugin_hashes, ""),
                                                 fmt::join(inputs, "\n")))};
}

std::set<Identity> Identity::before_move(const std::string& config,
                                         const Dependencies& dependencies, fs::path home,
                                         fs::path old_home) {
  std::set<Identity> identities;
  for (Moves moves; home != old_home && home.has_filename() && old_home.has_filename();
       home = home.parent_path(), old_home = old_home.parent_path()) {
    moves.emplace_back(home, old_home);
    Node tree = parsed(config);
    move_back(tree, moves);
    Dependencies as_ordered = dependencies;
    std::ranges::sort(as_ordered.input_files, {},
                      [&](const std::string& file) { return fs::path(moved_back(file, moves)); });
    identities.insert({tree.to_document(), as_ordered.digest()});
  }
  return identities;
}

}  // namespace riffle::host

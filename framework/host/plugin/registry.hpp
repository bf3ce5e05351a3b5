// Finds plugins by role and name.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "plugin/library.hpp"
#include "support/errors.hpp"

namespace riffle::host {

class Registry {
 public:
  /// Users' folders come first, and are loaded at once, so that a faulty library is never passed
  /// over in silence. A shipped plugin is loaded when asked for: some bring large libraries.
  Registry(std::vector<std::filesystem::path> user_folders, std::filesystem::path shipped_folder);

  /// The given folders, then those of RIFFLE_PLUGIN_PATH, then the ones beside the program.
  static Registry standard(const std::vector<std::string>& plugin_path);

  /// A plugin that is linked into the program. The descriptor must outlive the registry.
  void add(const riffle_descriptor* descriptor);

  /// Makes a file's plugins known by their names.
  void add_file(const std::filesystem::path& file);

  /// `name` may also be the path of a file, relative to where it was written.
  const LoadedPlugin& require(int role, const std::string& name, const Location& where);
  const LoadedPlugin* find(int role, const std::string& name);
  /// The plugins of one file: a library, or a file whose suffix a loader claims.
  const std::vector<const LoadedPlugin*>& load(const std::filesystem::path& file);
  /// By role, then name. A plugin that an earlier folder hides is left out.
  std::vector<const LoadedPlugin*> all();
  std::vector<std::string> names(int role);

  /// In order of precedence.
  const std::vector<std::filesystem::path>& folders() const { return folders_; }

 private:
  void load_folder(const std::filesystem::path& folder);
  LoadedFile read_file(const std::filesystem::path& path);

  std::vector<std::filesystem::path> folders_;
  std::deque<LoadedPlugin> plugins_;
  std::vector<Loader> loaders_;
  std::size_t folders_searched_for_loaders_ = 0;
  std::map<std::filesystem::path, std::vector<const LoadedPlugin*>> files_;
  std::map<std::pair<int, std::string>, const LoadedPlugin*> by_name_;
};

/// Whether an experiment's `plugin = "..."` is a file's path rather than a name.
bool names_a_file(const std::string& plugin);

}  // namespace riffle::host

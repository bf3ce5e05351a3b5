#include "plugin/registry.hpp"

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "support/installation.hpp"

namespace riffle::host {

namespace fs = std::filesystem;

namespace {

fs::path role_folder(const fs::path& folder, int role) {
  return folder / (std::string(kRoleNames.at(role)) + "s");
}

void add_libraries(const fs::path& folder, std::set<fs::path>& libraries) {
  if (!fs::is_directory(folder)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".so") libraries.insert(entry.path());
  }
}

}  // namespace

bool names_a_file(const std::string& plugin) {
  return plugin.find_first_of("./") != std::string::npos;
}

Registry::Registry(std::vector<fs::path> user_folders, fs::path shipped_folder)
    : folders_(std::move(user_folders)) {
  for (const fs::path& folder : folders_) {
    if (!fs::is_directory(folder)) {
      throw InputError(
          fmt::format("the plugin folder {} does not exist; correct --plugin-path or "
                      "RIFFLE_PLUGIN_PATH",
                      folder.string()));
    }
    load_folder(folder);
  }
  folders_.push_back(std::move(shipped_folder));
}

Registry Registry::standard(const std::vector<std::string>& plugin_path) {
  std::vector<fs::path> folders(plugin_path.begin(), plugin_path.end());
  const char* variable = std::getenv("RIFFLE_PLUGIN_PATH");
  std::istringstream list(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return {std::move(folders), library_folder() / "plugins"};
}

void Registry::add(const riffle_descriptor* descriptor) {
  const LoadedPlugin& plugin = plugins_.emplace_back(descriptor, fs::path());
  by_name_[{plugin.descriptor.role, plugin.descriptor.name}] = &plugin;
}

void Registry::add_file(const fs::path& file) {
  for (const LoadedPlugin* plugin : load(file))
    by_name_[{plugin->descriptor.role, plugin->descriptor.name}] = plugin;
}

const std::vector<const LoadedPlugin*>& Registry::load(const fs::path& file) {
  const fs::path path = fs::weakly_canonical(fs::absolute(file));
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  if (!fs::is_regular_file(path)) {
    throw InputError(
        fmt::format("there is no plugin file {}; build it or correct the path", path.string()));
  }
  LoadedFile contents = read_file(path);
  loaders_.insert(loaders_.end(), contents.loaders.begin(), contents.loaders.end());
  std::vector<const LoadedPlugin*> loaded;
  loaded.reserve(contents.plugins.size());
  for (LoadedPlugin& plugin : contents.plugins) {
    loaded.push_back(&plugins_.emplace_back(std::move(plugin)));
  }
  return files_[path] = std::move(loaded);
}

LoadedFile Registry::read_file(const fs::path& path) {
  if (path.extension() == ".so") return load_library(path);
  while (folders_searched_for_loaders_ < folders_.size()) {
    std::set<fs::path> libraries;
    add_libraries(folders_[folders_searched_for_loaders_++] / "loaders", libraries);
    for (const fs::path& library : libraries) load(library);
  }
  for (const Loader& loader : loaders_) {
    if (path.extension() == loader.functions.suffix) return load_through(loader, path);
  }
  try {
    return load_library(path);  // such as NAME.so.1
  } catch (const InputError& error) {
    throw InputError(
        fmt::format(R"({}. If it is no library: no loader for "{}" files is installed)",
                    error.what(), path.extension().string()));
  }
}

void Registry::load_folder(const fs::path& folder) {
  std::set<fs::path> libraries;
  add_libraries(folder, libraries);
  for (int role = 0; role < std::ssize(kRoleNames); ++role) {
    add_libraries(role_folder(folder, role), libraries);
  }
  for (const fs::path& library : libraries) {
    for (const LoadedPlugin* plugin : load(library)) {
      by_name_.try_emplace({plugin->descriptor.role, plugin->descriptor.name}, plugin);
    }
  }
}

const LoadedPlugin* Registry::find(int role, const std::string& name) {
  if (const auto known = by_name_.find({role, name}); known != by_name_.end()) return known->second;
  const fs::path shipped = role_folder(folders_.back(), role) / (name + ".so");
  std::error_code ignored;
  if (names_a_file(name) || !fs::exists(shipped, ignored)) return nullptr;
  for (const LoadedPlugin* plugin : load(shipped)) {
    if (plugin->descriptor.role == role && plugin->name() == name)
      return by_name_[{role, name}] = plugin;
  }
  return nullptr;
}

const LoadedPlugin& Registry::require(int role, const std::string& name, const Location& where) {
  const char* role_name = kRoleNames.at(role);
  try {
    if (names_a_file(name)) {
      for (const LoadedPlugin* plugin :
           load(where.source ? where.source->folder / name : fs::path(name))) {
        if (plugin->descriptor.role == role) return *plugin;
      }
      throw InputError(fmt::format("{} holds no {}; use it in its own role", name, role_name));
    }
    if (const LoadedPlugin* plugin = find(role, name)) return *plugin;
    // A build that leaves a plugin out may say why.
    if (std::ifstream note(role_folder(folders_.back(), role) / (name + ".absent")); note) {
      std::string reason;
      std::getline(note, reason);
      throw InputError(fmt::format("the {} \"{}\" is not here: {}", role_name, name, reason));
    }
    for (const LoadedPlugin* other : all()) {
      if (other->name() != name) continue;
      if (other->descriptor.role == role) return *other;
      throw InputError(fmt::format("there is no {} \"{}\", only the {}; {}", role_name, name,
                                   other->title(), suggest("", names(role))));
    }
    throw InputError(fmt::format("there is no {} \"{}\"; {} (--plugin-path adds a folder)",
                                 role_name, name, suggest(name, names(role))));
  } catch (const InputError& error) {
    throw InputError(where, error.what());
  }
}

std::vector<const LoadedPlugin*> Registry::all() {
  load_folder(folders_.back());
  std::vector<const LoadedPlugin*> plugins;
  plugins.reserve(by_name_.size());
  for (const auto& [key, plugin] : by_name_) plugins.push_back(plugin);
  return plugins;
}

std::vector<std::string> Registry::names(int role) {
  std::vector<std::string> names;
  for (const LoadedPlugin* plugin : all()) {
    if (plugin->descriptor.role == role) names.emplace_back(plugin->name());
  }
  return names;
}

}  // namespace riffle::host

// Loads one plugin file and checks what it says about itself.
#pragma once

#include <riffle/abi.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::host {

/// Indexed by RIFFLE_WORKLOAD and the other roles.
inline constexpr std::array kRoleNames = {"workload", "filter",  "orderer", "monitor",
                                          "updater",  "shedder", "gate"};

/// RIFFLE_MONITOR for "monitor", and so on. Throws an InputError for any other word.
int role_named(const std::string& name);

/// A struct from a plugin that may have been built against an older, shorter version of it. What it
/// lacks is zero.
template <class Sized>
Sized widened(const void* from_plugin) {
  Sized copy{};
  const std::uint32_t size = *static_cast<const std::uint32_t*>(from_plugin);
  std::memcpy(&copy, from_plugin, std::min<std::size_t>(size, sizeof copy));
  return copy;
}

struct LoadedPlugin {
  /// Throws an InputError if the descriptor is not one that the host can use.
  LoadedPlugin(const riffle_descriptor* original, std::filesystem::path path);

  std::string_view name() const { return descriptor.name; }
  const char* role_name() const { return kRoleNames.at(descriptor.role); }
  bool declares(std::uint32_t flag) const { return (descriptor.flags & flag) != 0; }
  bool is_oracle() const { return declares(RIFFLE_ORACLE); }
  /// `monitor "NAME"`
  std::string title() const;
  /// Of its file and of `also_made_of`; empty for a plugin that is linked into the program.
  const std::string& hash() const;

  const riffle_descriptor* original;
  riffle_descriptor descriptor;
  std::vector<riffle_param> params;
  std::filesystem::path path;
  /// If a loader described it: the loader, and the files that the loader read.
  std::vector<std::filesystem::path> also_made_of;

 private:
  mutable std::string hash_;
};

/// Describes the plugin files of one suffix, which are not libraries.
struct Loader {
  riffle_loader_functions functions;
  std::filesystem::path path;
};

struct LoadedFile {
  std::vector<LoadedPlugin> plugins;
  std::vector<Loader> loaders;
};

/// The library is never unloaded: an exception that outlived it would crash the host.
LoadedFile load_library(const std::filesystem::path& path);
LoadedFile load_through(const Loader& loader, const std::filesystem::path& path);

/// Calls `riffle_plugin_exit` of each library that has one, the last loaded first. For the end of
/// the program, when every instance is destroyed: no plugin may be used afterwards.
void exit_libraries();

}  // namespace riffle::host

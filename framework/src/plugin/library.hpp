// Loads one plugin library and checks what it says about itself.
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
inline constexpr std::array kRoleNames = {"workload", "filter",  "orderer",
                                          "monitor",  "updater", "shedder"};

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
  bool is_oracle() const { return (descriptor.flags & RIFFLE_ORACLE) != 0; }
  /// `monitor "NAME"`
  std::string title() const;
  /// Of its file; empty for a plugin that is linked into the program.
  const std::string& hash() const;

  const riffle_descriptor* original;
  riffle_descriptor descriptor;
  std::vector<riffle_param> params;
  std::filesystem::path path;

 private:
  mutable std::string hash_;
};

/// The library is never unloaded: an exception that outlived it would crash the host.
std::vector<LoadedPlugin> load_library(const std::filesystem::path& path);

}  // namespace riffle::host

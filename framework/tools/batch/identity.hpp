// What identifies a run when its study has been moved.
#pragma once

#include <set>

#include "batch/job.hpp"

namespace riffle::host {

/// The arguments of run_id, but for the seed. A `home` is an experiment's folder.
struct Identity {
  std::string config;
  std::string digest;

  /// Without the places of the files that count by their contents.
  static Identity portable(const std::string& config, const Dependencies& dependencies,
                           const std::filesystem::path& home);
  /// With the paths that it may have had: one for each folder around `home` that may have moved.
  static std::set<Identity> before_move(const std::string& config, const Dependencies& dependencies,
                                        std::filesystem::path home, std::filesystem::path old_home);

  auto operator<=>(const Identity&) const = default;
};

}  // namespace riffle::host

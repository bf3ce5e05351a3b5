// What identifies a run wherever its study has been moved.
#pragma once

#include "batch/job.hpp"

namespace riffle::host {

/// The arguments of run_id, without the places of the files that count by their contents.
struct Portable {
  std::string config;
  std::string digest;

  /// `home` is the experiment's folder, without links.
  static Portable of(const std::string& config, const Dependencies& dependencies,
                     const std::filesystem::path& home);

  auto operator<=>(const Portable&) const = default;
};

}  // namespace riffle::host

// One run of a batch: what identifies it, and all that another process needs to carry it out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "process/process.hpp"
#include "run/prepared_run.hpp"

namespace riffle::host {

/// The hidden commands. Each reads a job on its standard input.
inline constexpr const char* kCheckCommand = "batch-check";
inline constexpr const char* kRunCommand = "batch-run";
inline constexpr const char* kSuperviseCommand = "batch-supervise";

/// Besides its experiment, what a run's results depend on.
struct Dependencies {
  std::vector<std::string> plugin_hashes;
  std::vector<std::string> input_files;

  static Dependencies of(const PreparedRun& run);
  static Dependencies decode(const std::string& text);
  std::string encode() const;
  /// Of the plugins and the inputs' contents.
  std::string digest() const;
};

/// A resolved experiment as TOML, without its seed.
std::string config_without_seed(const Experiment& experiment);

std::string run_id(const std::string& config_without_seed, std::int64_t seed,
                   const std::string& dependencies_digest);

struct Job {
  std::string id;
  std::string fingerprint;  ///< the run_id of its experiment with the paths as they are
  std::string name;         ///< of its log, without the suffix
  std::string config;       ///< the resolved experiment
  std::string folder;       ///< the batch's; absolute, like every path here
  std::vector<std::string> plugin_path;
  std::string hash_records;  ///< of its inputs
  std::optional<Seconds> time_limit;
  std::string replaces;  ///< the stamp of the log that it repeats, if there is one

  /// Whether it has a log, other than the one that it replaces.
  bool is_done() const;

  static Job decode(const std::string& text);
  std::string encode() const;
};

}  // namespace riffle::host

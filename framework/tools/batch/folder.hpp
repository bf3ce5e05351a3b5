// The layout of a batch's folder, and every change to it. A file appears whole or not at all.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace riffle::host {

inline constexpr std::size_t kIdDigits = 16;

class BatchFolder {
 public:
  using Path = std::filesystem::path;

  explicit BatchFolder(Path root) : root_(std::move(root)) {}

  const Path& root() const { return root_; }
  Path manifest() const { return root_ / "batch.json"; }
  Path lock_file() const { return root_ / ".lock"; }
  Path hash_records() const { return root_ / ".input-hashes"; }
  static Path relative_log(const std::string& name) { return Path("runs") / (name + ".h5"); }
  Path log(const std::string& name) const { return root_ / relative_log(name); }
  Path failure(const std::string& id) const { return root_ / "failed" / (id + ".json"); }
  Path error_note(const std::string& id) const { return root_ / "errors" / (id + ".json"); }
  Path stale_folder() const { return root_ / "stale"; }
  Path stale_log(const std::string& name) const { return stale_folder() / (name + ".h5.stale"); }
  Path partial_folder() const { return root_ / "partial"; }

  /// Refuses a file, and a folder that holds someone else's logs or batch.json.
  void check_usable() const;
  void create() const;

  /// A name that no other process will choose. It removes those of the run's earlier attempts.
  Path new_partial_log(const std::string& name) const;
  /// With its note of errors, unless that is empty. A log that it replaces is set aside.
  void publish(const Path& partial, const std::string& name, const std::string& note) const;
  /// Tells a log from one that replaces it. Empty if there is no log.
  std::string stamp(const std::string& name) const;

  /// The names of the logs in runs/ that some batch made.
  std::set<std::string> log_names() const;
  void set_aside(const std::string& name) const;
  /// Brings back a log that was set aside, if there is one.
  bool restore(const std::string& name) const;
  /// Removes the failures and partial logs of all other runs, and the drafts that kills left.
  void keep_only_attempts_of(const std::set<std::string>& ids) const;

 private:
  Path root_;
};

/// Empty if it cannot be read.
std::string read_file(const std::filesystem::path& path);
void replace_file(const std::filesystem::path& path, const std::string& contents);

}  // namespace riffle::host

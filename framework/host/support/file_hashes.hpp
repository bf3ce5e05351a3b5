// Hashes of files, remembered for as long as the files stay unchanged.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>

namespace riffle::host {

/// As sha256_of_file, but it reads the file again only if its size, times or inode have changed.
std::string remembered_sha256(const std::filesystem::path& path);

/// The file's hash and what it was taken from, as a line for another process's adopt_hash_records.
std::string hash_record(const std::filesystem::path& path);
/// Passes over lines that it does not understand.
void adopt_hash_records(const std::string& records);

/// What the file system says of a file's contents.
struct FileStamp {
  explicit FileStamp(const std::filesystem::path& path);

  std::string word;   ///< empty if there is no such file
  std::int64_t size;  ///< in bytes
};

/// Tells whether a file still begins with the bytes that it had: it may grow, or go.
class FileWatch {
 public:
  /// It reads nothing, and relies on remembered_sha256 to have been asked before any change.
  explicit FileWatch(std::filesystem::path path) : path_(std::move(path)), seen_(path_) {}

  /// A file that keeps growing is hashed again in a tenth of the time at most, and when `last`.
  bool was_rewritten(bool last);

 private:
  std::filesystem::path path_;
  FileStamp seen_;
  std::chrono::steady_clock::time_point rests_until_;
};

}  // namespace riffle::host

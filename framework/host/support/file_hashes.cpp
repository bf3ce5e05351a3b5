#include "support/file_hashes.hpp"

#include <sys/stat.h>

#include <map>
#include <sstream>

#include "support/errors.hpp"
#include "support/sha256.hpp"

namespace riffle::host {
namespace {

constexpr std::size_t kHashDigits = 64;

std::map<std::string, std::string>& hashes_by_stamp() {
  static thread_local std::map<std::string, std::string> hashes;  // runs may share a process
  return hashes;
}

const std::string& sha256_as_of(const std::filesystem::path& path, const FileStamp& stamp) {
  std::string& hash = hashes_by_stamp()[stamp.word];
  if (hash.empty()) hash = sha256_of_file(path, stamp.size);
  return hash;
}

}  // namespace

// The time of the last status change is in it because no program can set that back.
FileStamp::FileStamp(const std::filesystem::path& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) == 0) {  // If this fails so does the hashing, which says why.
    word = fmt::format("{}:{}:{}:{}.{}:{}.{}", sha256(path.string()), file.st_ino, file.st_size,
                       file.st_mtim.tv_sec, file.st_mtim.tv_nsec, file.st_ctim.tv_sec,
                       file.st_ctim.tv_nsec);
  }
  size = file.st_size;
}

bool FileWatch::was_rewritten(bool last) {
  const FileStamp now(path_);
  if (now.word == seen_.word || now.word.empty()) return false;
  if (now.size < seen_.size) return true;
  const bool grew = now.size > seen_.size;
  const auto began = std::chrono::steady_clock::now();
  if (grew && !last && began < rests_until_) return false;

  const auto before = hashes_by_stamp().extract(seen_.word);
  if (before ? before.mapped() != sha256_of_file(path_, seen_.size) : !grew) return true;
  seen_ = now;
  sha256_as_of(path_, seen_);
  rests_until_ = began + 10 * (std::chrono::steady_clock::now() - began);
  return false;
}

std::string hash_record(const std::filesystem::path& path) {
  const FileStamp stamp(path);
  return sha256_as_of(path, stamp) + " " + stamp.word + "\n";
}

std::string remembered_sha256(const std::filesystem::path& path) {
  return hash_record(path).substr(0, kHashDigits);
}

void adopt_hash_records(const std::string& records) {
  std::istringstream words(records);
  for (std::string hash, stamp; words >> hash >> stamp;) {
    if (hash.size() == kHashDigits) hashes_by_stamp()[stamp] = hash;
  }
}

}  // namespace riffle::host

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
  static std::map<std::string, std::string> hashes;
  return hashes;
}

/// One word. The time of the last status change is in it because no program can set that back.
std::string stamp_of(const std::filesystem::path& path) {
  struct stat file{};
  stat(path.c_str(), &file);  // If this fails so does the hashing, which says why.
  return fmt::format("{}:{}:{}:{}.{}:{}.{}", sha256(path.string()), file.st_ino, file.st_size,
                     file.st_mtim.tv_sec, file.st_mtim.tv_nsec, file.st_ctim.tv_sec,
                     file.st_ctim.tv_nsec);
}

}  // namespace

std::string hash_record(const std::filesystem::path& path) {
  const std::string stamp = stamp_of(path);
  std::string& hash = hashes_by_stamp()[stamp];
  if (hash.empty()) hash = sha256_of_file(path);
  return hash + " " + stamp + "\n";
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

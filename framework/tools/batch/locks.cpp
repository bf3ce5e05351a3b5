#include "batch/locks.hpp"

#include <fcntl.h>

#include <cerrno>
#include <system_error>

namespace riffle::host {
namespace {

constexpr off_t kDoor = 0;
constexpr off_t kInUse = 1;

off_t byte_of(const std::string& id) {
  return kInUse + 1 + std::stoll(id.substr(0, 12), nullptr, 16);
}

}  // namespace

FolderLocks::FolderLocks(const BatchFolder& folder)
    : file_(open(folder.lock_file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (file_ >= 0) return;
  throw std::system_error(errno, std::generic_category(),
                          "cannot open " + folder.lock_file().string());
}

bool FolderLocks::set(int command, int type, off_t byte) {
  struct flock lock{};
  lock.l_type = static_cast<short>(type);
  lock.l_whence = SEEK_SET;
  lock.l_start = byte;
  lock.l_len = 1;
  return fcntl(file_, command, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool FolderLocks::enter() {
  set(F_SETLKW, F_WRLCK, kDoor);
  return set(F_SETLK, F_WRLCK, kInUse);
}

void FolderLocks::share() {
  set(F_SETLKW, F_RDLCK, kInUse);
  set(F_SETLK, F_UNLCK, kDoor);
}

bool FolderLocks::claim(const std::string& id) { return set(F_SETLK, F_WRLCK, byte_of(id)); }

void FolderLocks::release(const std::string& id) { set(F_SETLK, F_UNLCK, byte_of(id)); }

}  // namespace riffle::host

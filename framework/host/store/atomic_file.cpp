#include "store/atomic_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <system_error>
#include <vector>

namespace riffle::host {
namespace {

/// The end of a journal, written last. Before it stand `pages` pairs of an offset and a page.
struct Trailer {
  std::array<char, 16> magic{'r', 'i', 'f', 'f', 'l', 'e', '-', 'j',
                             'o', 'u', 'r', 'n', 'a', 'l', '-', '1'};
  std::uint64_t pages = 0;
  std::uint64_t size = 0;  ///< of the file once the commit is complete
};

template <class T>
std::span<char> bytes_of(T& value) {
  return {reinterpret_cast<char*>(&value), sizeof value};
}

template <class Status>
Status checked(Status status) {
  if (status < 0) throw std::system_error(errno, std::generic_category());
  return status;
}

}  // namespace

AtomicFile::AtomicFile(const std::filesystem::path& path, Mode mode)
    : descriptor_(
          checked(open(path.c_str(),
                       O_RDWR | O_CLOEXEC | (mode == Mode::Create ? O_CREAT | O_EXCL : 0), 0666))) {
  try {
    // Any other error means a file system without locks, which must still work.
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) checked(-1);
    committed_ = checked(lseek(descriptor_, 0, SEEK_END));
    repaired_ = read_journal();
    if (repaired_) copy_into_place();
    flock(descriptor_, LOCK_SH | LOCK_NB);
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

AtomicFile::~AtomicFile() {
  unlock();  // Closing would leave the lock with any process that a plugin has forked.
  close(descriptor_);
}

void AtomicFile::read(std::uint64_t offset, std::span<char> bytes) const {
  read_disk(offset, bytes);
  const std::uint64_t stop = offset + bytes.size();
  for (auto page = held_.lower_bound(offset / kPage * kPage);
       page != held_.end() && page->first < stop; ++page) {
    const std::uint64_t first = std::max(offset, page->first);
    std::copy_n(page->second.begin() + (first - page->first),
                std::min(stop, page->first + kPage) - first, bytes.begin() + (first - offset));
  }
}

void AtomicFile::write(std::uint64_t offset, std::span<const char> bytes) {
  while (!bytes.empty() && offset < whole_pages(committed_)) {
    const auto [page, fresh] = held_.try_emplace(offset / kPage * kPage);
    const std::size_t count = std::min(bytes.size(), kPage - offset % kPage);
    if (fresh && count < kPage) read_disk(page->first, page->second);
    std::copy_n(bytes.begin(), count, page->second.begin() + offset % kPage);
    offset += count;
    bytes = bytes.subspan(count);
  }
  write_disk(offset, bytes);
}

void AtomicFile::commit(std::uint64_t size) {
  size = std::max(size, committed_);
  resize(whole_pages(size));
  // With no holes in the file, copying into place never needs new space.
  if (whole_pages(size) > committed_) {
    errno = posix_fallocate(descriptor_, static_cast<off_t>(committed_),
                            static_cast<off_t>(whole_pages(size) - committed_));
    if (errno != 0 && errno != EOPNOTSUPP && errno != EINVAL) checked(-1);
  }
  if (!held_.empty()) {
    if (const auto [first, fresh] = held_.try_emplace(0); fresh) read_disk(0, first->second);
    write_journal(size);
  }
  committed_ = size;
  copy_into_place();
}

void AtomicFile::roll_back() {
  held_.clear();
  if (!journal_is_due_) resize(committed_);
}

void AtomicFile::unlock() const noexcept { flock(descriptor_, LOCK_UN); }

void AtomicFile::write_journal(std::uint64_t size) const {
  std::vector<char> journal;
  journal.reserve(held_.size() * (sizeof(std::uint64_t) + kPage));
  for (const auto& [offset, page] : held_) {
    std::uint64_t place = offset;
    std::ranges::copy(bytes_of(place), std::back_inserter(journal));
    journal.insert(journal.end(), page.begin(), page.end());
  }
  Trailer trailer{.pages = held_.size(), .size = size};
  write_disk(whole_pages(size), journal);
  write_disk(whole_pages(size) + journal.size(), bytes_of(trailer));
}

bool AtomicFile::read_journal() {
  constexpr std::uint64_t kEntry = sizeof(std::uint64_t) + kPage;
  Trailer trailer;
  if (committed_ < sizeof trailer) return false;
  read_disk(committed_ - sizeof trailer, bytes_of(trailer));
  if (trailer.magic != Trailer().magic || trailer.size > committed_ ||
      trailer.pages > committed_ / kEntry ||
      whole_pages(trailer.size) + trailer.pages * kEntry + sizeof trailer != committed_) {
    return false;
  }
  for (std::uint64_t entry = 0; entry < trailer.pages; ++entry) {
    const std::uint64_t place = whole_pages(trailer.size) + entry * kEntry;
    std::uint64_t offset = 0;
    read_disk(place, bytes_of(offset));
    if (offset >= trailer.size)
      throw std::system_error(std::make_error_code(std::errc::bad_message));
    read_disk(place + sizeof offset, held_[offset]);
  }
  committed_ = trailer.size;
  return true;
}

void AtomicFile::copy_into_place() {
  journal_is_due_ = true;
  if (!held_.empty()) write_disk(0, std::array<char, 8>{});
  for (const auto& [offset, page] : held_ | std::views::reverse) write_disk(offset, page);
  journal_is_due_ = false;
  roll_back();
}

void AtomicFile::read_disk(std::uint64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = checked(TEMP_FAILURE_RETRY(
        pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset))));
    if (count == 0) break;
    offset += count;
    bytes = bytes.subspan(count);
  }
  std::ranges::fill(bytes, 0);
}

void AtomicFile::write_disk(std::uint64_t offset, std::span<const char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = checked(TEMP_FAILURE_RETRY(
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset))));
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void AtomicFile::resize(std::uint64_t size) const {
  checked(TEMP_FAILURE_RETRY(ftruncate(descriptor_, static_cast<off_t>(size))));
}

}  // namespace riffle::host

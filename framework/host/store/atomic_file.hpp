// A file that goes from one commit to the next in a single step, whenever the process is killed or
// the disk fills.
//
// Writes past the committed end go straight to disk, since nothing committed refers to them. Writes
// over committed bytes wait in memory. A commit appends those pages as a journal, copies them into
// place, and cuts the journal off. The file's first bytes are blanked during the copy, so that no
// reader can take a half-changed file for a sound one; opening it here completes the copy.
#pragma once

#include <array>
#include <boost/core/noncopyable.hpp>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>

namespace riffle::host {

/// Every function throws std::system_error.
class AtomicFile : boost::noncopyable {
 public:
  enum class Mode { Create, Update };

  /// Create fails if the file exists; Update fails with EWOULDBLOCK while another process has it
  /// open here or in HDF5. Readers are let in afterwards.
  AtomicFile(const std::filesystem::path& path, Mode mode);
  ~AtomicFile();

  /// Zeros past the end.
  void read(std::uint64_t offset, std::span<char> bytes) const;
  void write(std::uint64_t offset, std::span<const char> bytes);
  void commit(std::uint64_t size);
  /// Gives back the space that was written since the last commit.
  void roll_back();

  /// Lets it be opened for an update. Write nothing afterwards.
  void unlock() const noexcept;

  std::uint64_t committed_size() const { return committed_; }
  /// Whether opening it completed a commit that was cut short.
  bool was_repaired() const { return repaired_; }

 private:
  static constexpr std::uint64_t kPage = 4096;
  using Page = std::array<char, kPage>;

  static std::uint64_t whole_pages(std::uint64_t bytes) {
    return (bytes + kPage - 1) / kPage * kPage;
  }
  void read_disk(std::uint64_t offset, std::span<char> bytes) const;
  void write_disk(std::uint64_t offset, std::span<const char> bytes) const;
  void resize(std::uint64_t size) const;
  void write_journal(std::uint64_t size) const;
  bool read_journal();
  void copy_into_place();

  int descriptor_;
  std::uint64_t committed_ = 0;
  std::map<std::uint64_t, Page> held_;  ///< by offset
  bool journal_is_due_ = false;         ///< it is whole on disk, and not yet all copied
  bool repaired_ = false;
};

}  // namespace riffle::host

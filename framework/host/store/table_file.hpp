// An HDF5 file of tables that are committed together. On disk it is always as of one commit.
#pragma once

#include <deque>
#include <filesystem>

#include "store/table_writer.hpp"

namespace riffle::host {

class TableFile : boost::noncopyable {
 public:
  /// The file appears with its first commit, which fails if the name is taken.
  TableFile(const std::filesystem::path& path, int compression);
  ~TableFile();

  TableWriter& add_table(const std::string& path, const std::string& description,
                         std::size_t chunk_rows) {
    return tables_.emplace_back(file_, path, description, chunk_rows, compression_);
  }
  template <class Value>
  void set(const std::string& attribute, const Value& value) {
    h5::set_attribute(file_, attribute, value);
  }

  /// Commits every row and attribute so far, with this as `committed_items`.
  void commit(std::int64_t items);
  /// Commits the attributes that were set since commit().
  void flush();

  const std::filesystem::path& path() const { return path_; }

 private:
  void publish();

  std::filesystem::path path_;
  std::filesystem::path draft_;  ///< its name until the first commit
  h5::Handle file_;
  int compression_;
  std::deque<TableWriter> tables_;
};

}  // namespace riffle::host

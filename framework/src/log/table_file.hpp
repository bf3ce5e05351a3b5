// An HDF5 file of tables that are committed together.
#pragma once

#include <deque>
#include <filesystem>

#include "log/table_writer.hpp"

namespace riffle::host {

class TableFile {
 public:
  /// Fails if the file exists.
  TableFile(const std::filesystem::path& path, int compression)
      : file_(h5::create_file(path)), compression_(compression) {}

  TableWriter& add_table(const std::string& path, const std::string& description,
                         std::size_t chunk_rows) {
    return tables_.emplace_back(file_, path, description, chunk_rows, compression_);
  }
  template <class Value>
  void set(const std::string& attribute, const Value& value) {
    h5::set_attribute(file_, attribute, value);
  }

  /// Rows reach the file before the counts that vouch for them, and `committed_items` comes last.
  void commit(std::int64_t items) {
    for (TableWriter& table : tables_) table.write_all();
    flush();
    for (TableWriter& table : tables_) table.commit();
    flush();
    set("committed_items", items);
    flush();
  }
  void flush() { h5::check(H5Fflush(file_, H5F_SCOPE_LOCAL)); }

 private:
  h5::Handle file_;
  int compression_;
  std::deque<TableWriter> tables_;
};

}  // namespace riffle::host

// Reads one column of a stored table from start to end, a block at a time.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "store/hdf5.hpp"

namespace riffle::host {

/// T is double or int64_t; HDF5 converts.
template <class T>
class ColumnReader {
 public:
  ColumnReader(hid_t file, const std::string& table, const std::string& column)
      : path_(table + "/" + column) {
    try {
      const h5::Handle group(H5Gopen2(file, table.c_str(), H5P_DEFAULT));
      dataset_ = h5::Handle(H5Dopen2(group, column.c_str(), H5P_DEFAULT));
      const h5::Handle space(H5Dget_space(dataset_));
      if (H5Sget_simple_extent_ndims(space) != 1) throw std::runtime_error("it is not a column");
      const std::int64_t stored = h5::check(H5Sget_simple_extent_npoints(space));
      committed_ = h5::integer_attribute(group, "committed_rows").value_or(stored);
      rows_ = std::clamp<std::int64_t>(committed_, 0, stored);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("cannot read " + path_ + " (" + error.what() + ")");
    }
  }

  const std::string& path() const { return path_; }
  /// The rows that are both committed and stored.
  std::int64_t rows() const { return rows_; }
  bool is_whole() const { return rows_ == committed_; }
  bool done() const { return next_ == rows_; }

  T peek() {
    if (done()) throw std::runtime_error(path_ + " ends too soon");
    if (next_ == block_start_ + std::ssize(block_)) read_block();
    return block_[next_ - block_start_];
  }
  T take() {
    const T value = peek();
    ++next_;
    return value;
  }

 private:
  void read_block() {
    constexpr std::int64_t kBlockRows = 1 << 15;
    block_start_ = next_;
    block_.resize(std::min(kBlockRows, rows_ - next_));
    const h5::Rows rows(dataset_, next_, block_.size());
    h5::check(H5Dread(dataset_, h5::native_type<T>(), rows.in_memory, rows.in_file, H5P_DEFAULT,
                      block_.data()));
  }

  std::string path_;
  h5::Handle dataset_;
  std::int64_t committed_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t next_ = 0;
  std::int64_t block_start_ = 0;
  std::vector<T> block_;
};

}  // namespace riffle::host

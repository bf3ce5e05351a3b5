// Reads any few rows of a log's table, so that one item costs the same in a log of any length.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/hdf5.hpp"

namespace riffle::host {

/// From `start` to `stop - 1`.
struct Stretch {
  std::int64_t start = 0;
  std::int64_t stop = 0;

  std::int64_t size() const { return stop - start; }
};

class StoredTable {
 public:
  StoredTable(hid_t log, const std::string& path);
  static bool exists(hid_t log, const std::string& path);

  /// Those that were committed.
  Stretch rows() const { return {0, rows_}; }
  /// The rows whose `column` lies within `values`. Rows with lesser values must come before them,
  /// and rows with greater ones after.
  Stretch find(const std::string& column, Stretch values) const;

  /// A column with a value for each filter comes row after row.
  std::vector<std::int64_t> integers(const std::string& column, Stretch rows) const;
  std::vector<double> reals(const std::string& column, Stretch rows) const;
  std::vector<std::string> texts(const std::string& column, Stretch rows) const;
  /// Of a column that points into a table of `count` rows. `least` is -1 where that means none.
  std::vector<std::int32_t> indices(const std::string& column, Stretch rows, std::int64_t count,
                                    int least = 0) const;

  std::int64_t integer(const std::string& column, std::int64_t row) const {
    return integers(column, {row, row + 1}).at(0);
  }
  double real(const std::string& column, std::int64_t row) const {
    return reals(column, {row, row + 1}).at(0);
  }

 private:
  h5::Handle open(const std::string& column) const;

  std::string path_;
  h5::Handle group_;
  std::int64_t rows_ = 0;
};

}  // namespace riffle::host

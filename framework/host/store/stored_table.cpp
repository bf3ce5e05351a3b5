#include "store/stored_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace riffle::host {
namespace {

/// `length` elements of T hold one stored value.
template <class T>
std::vector<T> read_rows(hid_t dataset, hid_t type, Stretch rows, std::size_t length = 1) {
  if (rows.size() <= 0) return {};
  const h5::Handle space(H5Dget_space(dataset));
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  h5::check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  if (std::cmp_greater(rows.stop, shape[0]))
    throw std::runtime_error("a column lacks rows that were committed");
  const h5::Rows wanted(dataset, rows.start, rows.size(), shape[1]);
  std::vector<T> values(rows.size() * std::max<hsize_t>(shape[1], 1) * length);
  h5::check(H5Dread(dataset, type, wanted.in_memory, wanted.in_file, H5P_DEFAULT,
                    static_cast<void*>(values.data())));
  return values;
}

}  // namespace

bool StoredTable::exists(hid_t log, const std::string& path) {
  return h5::check(H5Lexists(log, path.c_str(), H5P_DEFAULT)) > 0;
}

StoredTable::StoredTable(hid_t log, const std::string& path) : path_(path) {
  if (!exists(log, path)) throw std::runtime_error("it lacks " + path);
  group_ = h5::Handle(H5Gopen2(log, path.c_str(), H5P_DEFAULT));
  rows_ = h5::integer_attribute(group_, "committed_rows").value_or(-1);
  if (rows_ < 0) throw std::runtime_error(path + " has no committed_rows");
}

h5::Handle StoredTable::open(const std::string& column) const {
  if (!exists(group_, column)) throw std::runtime_error("it lacks " + path_ + "/" + column);
  return h5::Handle(H5Dopen2(group_, column.c_str(), H5P_DEFAULT));
}

Stretch StoredTable::find(const std::string& column, Stretch values) const {
  const h5::Handle dataset = open(column);
  const auto first_from = [&](std::int64_t value) {
    Stretch left = rows();
    while (left.size() > 0) {
      const std::int64_t row = std::midpoint(left.start, left.stop);
      if (read_rows<std::int64_t>(dataset, H5T_NATIVE_INT64, {row, row + 1})[0] < value) {
        left.start = row + 1;
      } else {
        left.stop = row;
      }
    }
    return left.start;
  };
  return {first_from(values.start), first_from(values.stop)};
}

std::vector<std::int64_t> StoredTable::integers(const std::string& column, Stretch rows) const {
  return read_rows<std::int64_t>(open(column), H5T_NATIVE_INT64, rows);
}

std::vector<double> StoredTable::reals(const std::string& column, Stretch rows) const {
  return read_rows<double>(open(column), H5T_NATIVE_DOUBLE, rows);
}

std::vector<std::int32_t> StoredTable::indices(const std::string& column, Stretch rows,
                                               std::int64_t count, int least) const {
  auto values = read_rows<std::int32_t>(open(column), H5T_NATIVE_INT32, rows);
  for (const int value : values) {
    if (value < least || value >= count)
      throw std::runtime_error(
          fmt::format("{}/{} has {}, which is no index", path_, column, value));
  }
  return values;
}

std::vector<std::string> StoredTable::texts(const std::string& column, Stretch rows) const {
  const h5::Handle dataset = open(column);
  const h5::Handle type(H5Dget_type(dataset));
  std::vector<std::string> texts;
  if (h5::check(H5Tis_variable_str(type)) > 0) {
    for (char* stored : read_rows<char*>(dataset, type, rows)) {
      const std::unique_ptr<char, herr_t (*)(void*)> owned(stored, H5free_memory);
      texts.emplace_back(stored != nullptr ? stored : "");
    }
    return texts;
  }
  const std::size_t length = H5Tget_size(type);
  const std::vector<char> letters = read_rows<char>(dataset, type, rows, length);
  for (auto text = letters.begin(); text != letters.end(); text += length)
    texts.emplace_back(text, std::find(text, text + length, '\0'));
  return texts;
}

}  // namespace riffle::host

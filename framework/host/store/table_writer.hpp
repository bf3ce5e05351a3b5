// A table in an HDF5 file: a group with one growing dataset for each column, and a count of the
// rows that readers may trust.
#pragma once

#include <array>
#include <boost/core/noncopyable.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/hdf5.hpp"

namespace riffle::host {

struct ColumnSpec {
  std::string name;
  std::string description;
  std::string unit{};
  std::size_t width = 0;  ///< values in each row of a two-dimensional column; 0 for a plain one
};

/// A text of fixed size, for columns with too many rows for variable-length strings.
template <std::size_t Bytes>
struct ShortText {
  explicit ShortText(std::string_view text) { text.copy(bytes.data(), Bytes); }
  std::array<char, Bytes> bytes{};
};

class ColumnWriter : boost::noncopyable {
 public:
  virtual ~ColumnWriter() = default;

  /// Its values differ between equal runs.
  void mark_measured() const { h5::set_attribute(dataset_, "measured", 1); }

 protected:
  friend class TableWriter;

  virtual std::size_t buffered_values() const = 0;
  /// Writes the first rows of the buffer, and drops them from it.
  virtual void write(std::size_t rows) = 0;
  void append(const void* values, std::size_t rows);
  std::size_t row_values() const { return std::max<std::size_t>(width_, 1); }

  h5::Handle type_;
  h5::Handle dataset_;
  std::size_t width_ = 0;
  hsize_t rows_written_ = 0;
};

template <class T>
class Column final : public ColumnWriter {
 public:
  void add(const T& value) { buffer_.push_back(value); }
  void add(std::span<const T> values) {
    buffer_.insert(buffer_.end(), values.begin(), values.end());
  }

  static h5::Handle file_type() {
    if constexpr (std::is_arithmetic_v<T>) return h5::Handle(H5Tcopy(h5::native_type<T>()));
    return h5::text_type(std::is_same_v<T, std::string> ? H5T_VARIABLE : sizeof(T));
  }

 private:
  std::size_t buffered_values() const override { return buffer_.size(); }
  void write(std::size_t rows) override {
    if constexpr (std::is_same_v<T, std::string>) {
      std::vector<const char*> texts;
      texts.reserve(buffer_.size());
      for (const std::string& text : buffer_) texts.push_back(text.c_str());
      append(static_cast<const void*>(texts.data()), rows);
    } else {
      append(buffer_.data(), rows);
    }
    buffer_.erase(buffer_.begin(), buffer_.begin() + rows * row_values());
  }

  std::vector<T> buffer_;
};

class TableWriter {
 public:
  /// `compression` is a deflate level, or 0 for none.
  TableWriter(hid_t file, const std::string& path, const std::string& description,
              std::size_t chunk_rows, int compression);

  /// T is double, int64_t, int32_t, uint8_t, ShortText or std::string. Add a value to every column
  /// before the next call of the table.
  template <class T>
  Column<T>& column(const ColumnSpec& spec) {
    auto made = std::make_unique<Column<T>>();
    Column<T>& column = *made;
    add_column(std::move(made), Column<T>::file_type(), spec);
    return column;
  }

  /// Writes the whole chunks that are buffered, which keeps memory flat.
  void spill() {
    if (buffered_rows() >= chunk_rows_)
      write(buffered_rows() - (rows_written() + buffered_rows()) % chunk_rows_);
  }
  void write_all() { write(buffered_rows()); }
  /// Tells readers that they may trust the rows written so far.
  void commit();

 private:
  void add_column(std::unique_ptr<ColumnWriter> column, h5::Handle type, const ColumnSpec& spec);
  std::size_t buffered_rows() const {
    return columns_[0]->buffered_values() / columns_[0]->row_values();
  }
  std::size_t rows_written() const { return columns_[0]->rows_written_; }
  void write(std::size_t rows);

  h5::Handle group_;
  std::size_t chunk_rows_;
  int compression_;
  std::size_t rows_committed_ = 0;
  std::vector<std::unique_ptr<ColumnWriter>> columns_;
};

}  // namespace riffle::host

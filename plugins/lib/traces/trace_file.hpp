// Reads the tables of a trace. Anything missing, misshapen or unreadable is a BadInput.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace riffle::trace {

/// An HDF5 identifier, which may be invalid, closed when it goes.
class Handle {
 public:
  Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// Rows start to start + count - 1.
struct Rows {
  std::int64_t start = 0;
  std::int64_t count = 0;

  std::int64_t stop() const { return start + count; }
};

class TraceFile {
 public:
  /// Refuses any file but a trace of a known version.
  explicit TraceFile(std::string path);

  /// Whether there is such a group or dataset.
  bool has(const std::string& object) const;
  std::vector<std::string> members(const std::string& group) const;
  /// Attributes; empty or -1 if absent.
  std::string text(const std::string& object, const char* attribute) const;
  std::int64_t integer(const std::string& object, const char* attribute) const;
  /// The committed rows, of which there may be at most `limit`.
  Rows rows(const std::string& table, std::int64_t limit = INT64_MAX) const;
  bool holds_integers(const std::string& dataset);

  /// `width` is that of a two-dimensional dataset, or 0.
  template <class T>
  std::vector<T> read(const std::string& dataset, Rows rows, std::int64_t width = 0) {
    std::vector<T> values(require(dataset, rows, width));
    const hid_t type = std::is_same_v<T, double>         ? H5T_NATIVE_DOUBLE
                       : std::is_same_v<T, std::int64_t> ? H5T_NATIVE_INT64
                       : std::is_same_v<T, std::int32_t> ? H5T_NATIVE_INT32
                                                         : H5T_NATIVE_UINT8;
    read(dataset, rows, width, type, values.data());
    return values;
  }
  std::vector<std::string> read_texts(const std::string& dataset, Rows rows);
  /// For each of `owners`, the members that a table of pairs gives it.
  std::vector<std::vector<int>> read_lists(const std::string& table, const char* owner,
                                           std::int64_t owners, const char* member,
                                           std::int64_t members);

  [[noreturn]] void refuse(const std::string& fault) const;
  [[noreturn]] void damaged(const std::string& cause) const;

 private:
  hid_t open(const std::string& dataset);
  /// Returns the number of values in those rows, having made sure that they exist.
  std::size_t require(const std::string& dataset, Rows rows, std::int64_t width);
  void read(const std::string& dataset, Rows rows, std::int64_t width, hid_t type, void* values);
  bool read_attribute(const std::string& object, const char* name, hid_t type, void* value) const;

  std::string path_;
  Handle file_;
  std::map<std::string, Handle> datasets_;
};

}  // namespace riffle::trace

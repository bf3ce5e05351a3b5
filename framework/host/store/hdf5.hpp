// A thin layer over HDF5's C API, in which every call is checked and every handle is closed.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

namespace riffle::host::h5 {

/// Throws with HDF5's own account of the cause.
[[noreturn]] void throw_error();

template <class Status>
Status check(Status status) {
  if (status < 0) throw_error();
  return status;
}

class Handle {
 public:
  Handle() = default;
  /// Checks the identifier, and takes it over.
  explicit Handle(hid_t id) : id_(check(id)) {}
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
  hid_t id_ = H5I_INVALID_HID;
};

/// To read. Without HDF5's lock if `locking` is false, or if the file system has no locks.
Handle open_file(const std::filesystem::path& path, bool locking = true);
/// Fails if the file exists. With these two, the file on disk changes only at a commit.
Handle create_file(const std::filesystem::path& path);
Handle open_for_update(const std::filesystem::path& path);
void commit(hid_t file);

/// With any groups that lead to it.
Handle create_group(hid_t parent, const std::string& path);
/// A creation property list that stores no time, so that equal runs give equal objects.
Handle timeless(hid_t property_class);

/// UTF-8, of a fixed number of bytes or H5T_VARIABLE.
Handle text_type(std::size_t bytes);

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
  if constexpr (std::is_same_v<T, std::uint8_t>) return H5T_NATIVE_UINT8;
}

/// Some rows of a dataset, as the two spaces that a read or a write takes. `width` is that of a
/// two-dimensional dataset, or 0.
struct Rows {
  Rows(hid_t dataset, hsize_t start, hsize_t count, hsize_t width = 0);

  Handle in_file;
  Handle in_memory;
};

/// Each creates the attribute, or writes over it in place.
void set_attribute(hid_t object, const std::string& name, const std::string& value);
void set_attribute(hid_t object, const std::string& name, std::int64_t value);

/// Nothing if it is absent, or is not one value of that kind.
std::optional<std::string> text_attribute(hid_t object, const std::string& name);
std::optional<std::int64_t> integer_attribute(hid_t object, const std::string& name);

}  // namespace riffle::host::h5

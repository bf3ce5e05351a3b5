#include "store/hdf5.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <array>
#include <cerrno>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "store/atomic_driver.hpp"
#include "support/descriptor.hpp"

namespace riffle::host::h5 {
namespace {

void write_attribute(hid_t object, const std::string& name, hid_t type, const void* value) {
  const Handle scalar(H5Screate(H5S_SCALAR));
  const Handle attribute(
      check(H5Aexists(object, name.c_str())) > 0
          ? H5Aopen(object, name.c_str(), H5P_DEFAULT)
          : H5Acreate2(object, name.c_str(), type, scalar, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, value));
}

std::optional<Handle> single_value(hid_t object, const std::string& name, H5T_class_t kind) {
  if (check(H5Aexists(object, name.c_str())) == 0) return std::nullopt;
  Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  if (H5Tget_class(Handle(H5Aget_type(attribute))) != kind ||
      H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    return std::nullopt;
  }
  return attribute;
}

void initialise() {
  // HDF5's exit handler crashes on a file that it could not flush.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// HDF5 does without its lock only on ENOSYS, but NFS and others have errors of their own.
bool can_be_locked(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return flock(file, LOCK_SH | LOCK_NB) == 0 || errno == EWOULDBLOCK;
}

Handle atomic_access() {
  constexpr std::size_t kMetadataCacheBytes = std::size_t{256} << 10;
  initialise();
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_driver(access, check(atomic_driver()), nullptr));
  // Tables buffer their own rows, so a chunk cache would only copy them once more.
  check(H5Pset_cache(access, 0, 0, 0, 1));
  // Left to itself, the metadata cache grows with the file.
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  check(H5Pget_mdc_config(access, &cache));
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = kMetadataCacheBytes;
  check(H5Pset_mdc_config(access, &cache));
  return access;
}

}  // namespace

void throw_error() {
  std::string cause = "unknown error";
  const auto keep_deepest = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(out) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_deepest, &cause);
  // A system error is buried in a long list of offsets and addresses.
  constexpr std::string_view kMarker = "error message = '";
  if (const std::size_t found = cause.find(kMarker); found != std::string::npos) {
    const std::size_t start = found + kMarker.size();
    cause = cause.substr(start, cause.find('\'', start) - start);
  }
  throw std::runtime_error("HDF5: " + cause);
}

Handle open_file(const std::filesystem::path& path, bool locking) {
  initialise();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  if (!locking || !can_be_locked(path)) check(H5Pset_file_locking(access, false, true));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

Handle create_file(const std::filesystem::path& path) {
  const Handle access = atomic_access();
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_EXCL, timeless(H5P_FILE_CREATE), access));
}

Handle open_for_update(const std::filesystem::path& path) {
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, atomic_access()));
}

void commit(hid_t file) { check(H5Fflush(file, H5F_SCOPE_LOCAL)); }

Handle create_group(hid_t parent, const std::string& path) {
  const Handle links(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(links, 1));
  return Handle(H5Gcreate2(parent, path.c_str(), links, timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
}

Handle timeless(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  check(H5Pset_obj_track_times(properties, false));
  return properties;
}

Handle text_type(std::size_t bytes) {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, bytes));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  if (bytes != H5T_VARIABLE) check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  return type;
}

Rows::Rows(hid_t dataset, hsize_t start, hsize_t count, hsize_t width)
    : in_file(H5Dget_space(dataset)) {
  const int rank = width > 0 ? 2 : 1;
  if (H5Sget_simple_extent_ndims(in_file) != rank)
    throw std::runtime_error("a table has the wrong shape");
  const std::array<hsize_t, 2> first{start, 0};
  const std::array<hsize_t, 2> shape{count, width};
  in_memory = Handle(H5Screate_simple(rank, shape.data(), nullptr));
  check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, first.data(), nullptr, shape.data(), nullptr));
}

void set_attribute(hid_t object, const std::string& name, const std::string& value) {
  const char* text = value.c_str();
  write_attribute(object, name, text_type(H5T_VARIABLE), static_cast<const void*>(&text));
}

void set_attribute(hid_t object, const std::string& name, std::int64_t value) {
  write_attribute(object, name, H5T_NATIVE_INT64, &value);
}

std::optional<std::string> text_attribute(hid_t object, const std::string& name) {
  const std::optional<Handle> attribute = single_value(object, name, H5T_STRING);
  if (!attribute) return std::nullopt;
  const Handle type(H5Aget_type(*attribute));
  if (check(H5Tis_variable_str(type)) == 0) {
    std::string text(H5Tget_size(type), '\0');
    check(H5Aread(*attribute, type, text.data()));
    return text.substr(0, text.find('\0'));
  }
  char* stored = nullptr;
  check(H5Aread(*attribute, type, static_cast<void*>(&stored)));
  const std::unique_ptr<char, herr_t (*)(void*)> owned(stored, H5free_memory);
  return stored != nullptr ? stored : "";
}

std::optional<std::int64_t> integer_attribute(hid_t object, const std::string& name) {
  const std::optional<Handle> attribute = single_value(object, name, H5T_INTEGER);
  if (!attribute) return std::nullopt;
  std::int64_t value = 0;
  check(H5Aread(*attribute, H5T_NATIVE_INT64, &value));
  return value;
}

}  // namespace riffle::host::h5

#include "store/atomic_driver.hpp"

#if H5_VERSION_GE(1, 13, 2)
#include <H5FDdevelop.h>
#endif

#include <algorithm>
#include <limits>
#include <string>

#include "store/atomic_file.hpp"

namespace riffle::host::h5 {
namespace {

struct OpenFile : H5FD_t {
  OpenFile(const char* name, AtomicFile::Mode mode)
      : H5FD_t(), disk(name, mode), end(disk.committed_size()) {}

  AtomicFile disk;
  haddr_t end;
  haddr_t allocated = 0;
  std::string fault;  ///< after one, the file stays at its last commit
};

OpenFile& self(H5FD_t* file) { return *static_cast<OpenFile*>(file); }
const OpenFile& self(const H5FD_t* file) { return *static_cast<const OpenFile*>(file); }

herr_t report(const char* message) {
  H5Epush2(H5E_DEFAULT, __FILE__, __func__, __LINE__, H5E_ERR_CLS, H5E_VFL, H5E_WRITEERROR, "%s",
           message);
  return -1;
}

template <class Body>
herr_t attempt(OpenFile& file, Body body) noexcept {
  try {
    try {
      body();
      return 0;
    } catch (const std::exception& error) {
      file.fault = error.what();
      file.disk.roll_back();
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): the first fault is the one to report.
  }
  file.disk.unlock();
  return report(file.fault.c_str());
}

H5FD_t* open_atomic(const char* name, unsigned flags, hid_t /*access*/,
                    haddr_t /*largest*/) noexcept {
  try {
    return new OpenFile(
        name, (flags & H5F_ACC_CREAT) != 0 ? AtomicFile::Mode::Create : AtomicFile::Mode::Update);
  } catch (const std::exception& error) {
    report(error.what());
    return nullptr;
  }
}

H5FD_class_t describe_driver() {
  H5FD_class_t driver{};
#if H5_VERSION_GE(1, 13, 2)
  driver.version = H5FD_CLASS_VERSION;
  driver.value = 417;  // From the range that HDF5 leaves to unregistered drivers; never stored.
#endif
  driver.name = "riffle-atomic";
  driver.maxaddr = std::numeric_limits<std::int64_t>::max();
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.open = open_atomic;
  driver.close = [](H5FD_t* file) -> herr_t {
    delete &self(file);
    return 0;
  };
  driver.query = [](const H5FD_t*, unsigned long* features) -> herr_t {
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA |
                H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
  };
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return self(file).allocated; };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t address) -> herr_t {
    self(file).allocated = address;
    return 0;
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return self(file).end; };
  driver.read = [](H5FD_t* raw, H5FD_mem_t, hid_t, haddr_t offset, std::size_t size, void* bytes) {
    OpenFile& file = self(raw);
    if (!file.fault.empty()) return report(file.fault.c_str());
    return attempt(file, [&] { file.disk.read(offset, {static_cast<char*>(bytes), size}); });
  };
  driver.write = [](H5FD_t* raw, H5FD_mem_t, hid_t, haddr_t offset, std::size_t size,
                    const void* bytes) {
    OpenFile& file = self(raw);
    if (!file.fault.empty()) return 0;  // So that HDF5 can still close it.
    file.end = std::max<haddr_t>(file.end, offset + size);
    return attempt(file, [&] { file.disk.write(offset, {static_cast<const char*>(bytes), size}); });
  };
  driver.flush = [](H5FD_t* raw, hid_t, hbool_t closing) {
    OpenFile& file = self(raw);
    if (!file.fault.empty()) return closing ? 0 : report(file.fault.c_str());
    if (closing) return attempt(file, [&] { file.disk.roll_back(); });
    file.end = std::max(file.end, file.allocated);
    return attempt(file, [&] { file.disk.commit(file.end); });
  };
  constexpr H5FD_mem_t kFreeLists[] = H5FD_FLMAP_DICHOTOMY;
  std::ranges::copy(kFreeLists, driver.fl_map);
  return driver;
}

}  // namespace

hid_t atomic_driver() {
  static const H5FD_class_t driver = describe_driver();
  static const hid_t id = H5FDregister(&driver);
  return id;
}

}  // namespace riffle::host::h5

#include "trace_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <riffle/context.hpp>

namespace riffle::trace {
namespace {

constexpr std::int64_t kNewestVersion = 2;
constexpr std::int64_t kMaxPairs = 20'000'000;

/// HDF5's innermost account of the call that just failed.
std::string last_error() {
  std::string cause;
  const auto keep_first = [](unsigned, const H5E_error2_t* error, void* out) -> herr_t {
    if (error->desc != nullptr) *static_cast<std::string*>(out) = error->desc;
    return 1;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  return cause;
}

/// HDF5 does without its lock only on ENOSYS, but NFS and others have errors of their own.
bool can_be_locked(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool can = flock(file, LOCK_SH | LOCK_NB) == 0 || errno == EWOULDBLOCK;
  close(file);
  return can;
}

Handle text_type() {
  Handle type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

std::string take_text(char* raw) {
  std::string text = raw != nullptr ? raw : "";
  H5free_memory(raw);
  return text;
}

}  // namespace

TraceFile::TraceFile(std::string path) : path_(std::move(path)) {
  H5dont_atexit();  // as the host does, which may come to HDF5 later than this plugin
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle access = H5Pcreate(H5P_FILE_ACCESS);
  if (!can_be_locked(path_)) H5Pset_file_locking(access, false, true);
  file_ = H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access);
  const std::string not_a_trace = "is not a trace; make one with `riffle record`";
  if (file_ < 0) {
    const std::string cause = last_error();
    if (cause.find("unable to lock") != std::string::npos)
      refuse("is being written by another process; wait for it to end");
    if (cause.find("signature not found") != std::string::npos)
      refuse(not_a_trace + ", which also mends one whose recording was killed");
    damaged(cause.starts_with("truncated") ? "it is cut short" : cause);
  }
  const std::string format = text("/", "format");
  if (format != "riffle-trace")
    refuse(format == "riffle-log" ? "is the log of a run, which " + not_a_trace : not_a_trace);
  const std::int64_t version = integer("/", "format_version");
  if (version < 1) damaged("it has no format_version");
  if (version > kNewestVersion) {
    refuse("is a trace of format version " + std::to_string(version) +
           ", and this Riffle reads up to version " + std::to_string(kNewestVersion) +
           "; use a newer Riffle");
  }
}

void TraceFile::refuse(const std::string& fault) const {
  throw BadInput(path_ + " " + fault, "path");
}

void TraceFile::damaged(const std::string& cause) const {
  refuse("is damaged (" + cause + "); copy or record it again");
}

bool TraceFile::has(const std::string& object) const {
  const htri_t found = H5Lexists(file_, object.c_str(), H5P_DEFAULT);
  if (found < 0) damaged("cannot look for " + object);
  return found > 0;
}

std::vector<std::string> TraceFile::members(const std::string& group) const {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* out) -> herr_t {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  if (H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names,
                         H5P_DEFAULT) < 0) {
    damaged("cannot list " + group);
  }
  return names;
}

bool TraceFile::read_attribute(const std::string& object, const char* name, hid_t type,
                               void* value) const {
  const Handle attribute = H5Aopen_by_name(file_, object.c_str(), name, H5P_DEFAULT, H5P_DEFAULT);
  return attribute >= 0 && H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1 &&
         H5Aread(attribute, type, value) >= 0;
}

std::string TraceFile::text(const std::string& object, const char* attribute) const {
  char* raw = nullptr;
  read_attribute(object, attribute, text_type(), static_cast<void*>(&raw));
  return take_text(raw);
}

std::int64_t TraceFile::integer(const std::string& object, const char* attribute) const {
  std::int64_t value = 0;
  return read_attribute(object, attribute, H5T_NATIVE_INT64, &value) ? value : -1;
}

Rows TraceFile::rows(const std::string& table, std::int64_t limit) const {
  const std::int64_t count = integer(table, "committed_rows");
  if (count < 0) damaged("it has no table " + table);
  if (count > limit) damaged(table + " has more than " + std::to_string(limit) + " rows");
  return {0, count};
}

hid_t TraceFile::open(const std::string& dataset) {
  Handle& handle = datasets_[dataset];
  if (handle < 0) handle = H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT);
  if (handle < 0) damaged("it has no dataset " + dataset);
  return handle;
}

bool TraceFile::holds_integers(const std::string& dataset) {
  return H5Tget_class(Handle(H5Dget_type(open(dataset)))) == H5T_INTEGER;
}

std::size_t TraceFile::require(const std::string& dataset, Rows rows, std::int64_t width) {
  const Handle space = H5Dget_space(open(dataset));
  std::array<hsize_t, H5S_MAX_RANK> extent{};
  const int rank = H5Sget_simple_extent_dims(space, extent.data(), nullptr);
  if (rank != (width > 0 ? 2 : 1) || std::cmp_not_equal(extent[1], width))
    damaged(dataset + " has the wrong shape");
  if (rows.start < 0 || rows.count < 0 || std::cmp_greater(rows.stop(), extent[0]))
    damaged(dataset + " is cut short");
  return rows.count * std::max<std::int64_t>(width, 1);
}

void TraceFile::read(const std::string& dataset, Rows rows, std::int64_t width, hid_t type,
                     void* values) {
  if (rows.count == 0) return;
  const std::array<hsize_t, 2> start{static_cast<hsize_t>(rows.start), 0};
  const std::array count{static_cast<hsize_t>(rows.count), static_cast<hsize_t>(width)};
  const Handle in_file = H5Dget_space(open(dataset));
  const Handle in_memory = H5Screate_simple(width > 0 ? 2 : 1, count.data(), nullptr);
  if (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr) <
          0 ||
      H5Dread(open(dataset), type, in_memory, in_file, H5P_DEFAULT, values) < 0) {
    damaged("cannot read " + dataset + ": " + last_error());
  }
}

std::vector<std::string> TraceFile::read_texts(const std::string& dataset, Rows rows) {
  std::vector<char*> raw(require(dataset, rows, 0));
  read(dataset, rows, 0, text_type(), static_cast<void*>(raw.data()));
  std::vector<std::string> texts;
  texts.reserve(raw.size());
  for (char* text : raw) texts.push_back(take_text(text));
  return texts;
}

std::vector<std::vector<int>> TraceFile::read_lists(const std::string& table, const char* owner,
                                                    std::int64_t owners, const char* member,
                                                    std::int64_t members) {
  const Rows pairs = rows(table, kMaxPairs);
  const auto from = read<std::int32_t>(table + "/" + owner, pairs);
  const auto to = read<std::int32_t>(table + "/" + member, pairs);
  std::vector<std::vector<int>> lists(owners);
  for (std::int64_t row = 0; row < pairs.count; ++row) {
    if (from[row] < 0 || from[row] >= owners || to[row] < 0 || to[row] >= members)
      damaged(table + " has an index out of range");
    lists[from[row]].push_back(to[row]);
  }
  return lists;
}

}  // namespace riffle::trace

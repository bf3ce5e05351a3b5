#include "trace/earlier_trace.hpp"

#include "run/stored_log.hpp"
#include "support/errors.hpp"

namespace riffle::host {

template <class Body>
auto EarlierTrace::checked(Body body) const {
  try {
    return body();
  } catch (const std::runtime_error& error) {
    refuse(fmt::format("is damaged or not a trace ({})", error.what()));
  }
}

EarlierTrace::EarlierTrace(std::filesystem::path path) : path_(std::move(path)) {
  complete_last_commit(path_);
  file_ = checked([&] { return h5::open_file(path_); });
  if (text("format") != kTraceFormat) refuse("exists already, and is not a trace");
  if (const std::int64_t version = integer("format_version");
      version < 1 || version > kNewestTraceFormatVersion) {
    refuse(fmt::format("is a trace of format version {}, and this Riffle writes version {}",
                       version, kNewestTraceFormatVersion));
  }
  items_ = integer("committed_items");
  if (items_ < 0) refuse("is damaged (it has no committed_items)");
}

void EarlierTrace::refuse(const std::string& fault) const {
  throw InputError(fmt::format("{} {}; choose another name, or pass --force to replace it",
                               path_.string(), fault));
}

std::string EarlierTrace::text(const char* attribute) const {
  return checked([&] { return h5::text_attribute(file_, attribute).value_or(""); });
}

std::int64_t EarlierTrace::integer(const char* attribute) const {
  return checked([&] { return h5::integer_attribute(file_, attribute).value_or(-1); });
}

bool EarlierTrace::has(const std::string& table) const {
  return H5Lexists(file_, table.c_str(), H5P_DEFAULT) > 0;
}

void EarlierTrace::read(const std::string& dataset, hid_t type, std::size_t width,
                        std::int64_t start, std::int64_t rows, void* values) const {
  checked([&] {
    const h5::Handle source(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT));
    const h5::Rows wanted(source, start, rows, width);
    h5::check(H5Dread(source, type, wanted.in_memory, wanted.in_file, H5P_DEFAULT, values));
  });
}

}  // namespace riffle::host

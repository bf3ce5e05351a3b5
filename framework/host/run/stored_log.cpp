#include "run/stored_log.hpp"

#include <cstring>
#include <system_error>

#include "run/run_header.hpp"
#include "store/atomic_file.hpp"

namespace riffle::host {

h5::Handle open_log(const std::filesystem::path& path) {
  const auto refusal = [&](const std::string& fault) {
    return InputError(path.string() + " " + fault);
  };
  if (!std::filesystem::is_regular_file(path)) throw refusal("is not a file; check the path");
  h5::Handle file;
  std::optional<std::string> format;
  std::optional<std::int64_t> version;
  try {
    file = h5::open_file(path);
    format = h5::text_attribute(file, "format");
    version = h5::integer_attribute(file, "format_version");
  } catch (const std::runtime_error& error) {
    if (std::string_view(error.what()).ends_with(std::strerror(EWOULDBLOCK)))
      throw refusal("is being written by another process; wait for it to end");
    throw refusal(fmt::format(
        "is cut short, damaged or not a log ({}); if its run was killed, `riffle recover` "
        "opens it, and if it was copied, copy it again",
        error.what()));
  }
  if (format != kLogFormat || !version || *version < 1) {
    throw refusal(fmt::format("is not a Riffle log{}; name a file that `riffle run` wrote",
                              format ? fmt::format(" (its format is \"{}\")", *format) : ""));
  }
  if (*version > kNewestLogFormatVersion) {
    throw refusal(fmt::format(
        "has {} format version {}, and this Riffle reads up to version {}; use a newer Riffle",
        kLogFormat, *version, kNewestLogFormatVersion));
  }
  return file;
}

bool complete_last_commit(const std::filesystem::path& path) {
  try {
    return AtomicFile(path, AtomicFile::Mode::Update).was_repaired();
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::operation_would_block) {
      throw InputError(path.string() +
                       " is in use; wait for its run to end, and close any program that reads it");
    }
    throw InputError(fmt::format("cannot update {}: {}", path.string(), error.code().message()));
  }
}

void close_stored_log(const std::filesystem::path& path, const std::string& status,
                      const std::string& error) {
  const h5::Handle file = h5::open_for_update(path);
  if (!error.empty()) h5::set_attribute(file, "error", error);
  h5::set_attribute(file, "status", status);
  h5::commit(file);
}

}  // namespace riffle::host

#include <unistd.h>

#include "cli/command.hpp"
#include "run/stored_log.hpp"

namespace riffle::cli {
namespace {

struct Standing {
  explicit Standing(const std::filesystem::path& path) {
    const host::h5::Handle log = host::open_log(path);
    status = host::h5::text_attribute(log, "status").value_or("");
    items = host::h5::integer_attribute(log, "committed_items").value_or(0);
  }

  std::string status;
  std::int64_t items;
};

/// A closed log is left untouched, even if it is read-only or being read.
bool may_need_recovery(const std::filesystem::path& path) {
  try {
    return Standing(path).status == "running";
  } catch (const host::InputError&) {
    if (!std::filesystem::is_regular_file(path) || access(path.c_str(), W_OK) != 0) throw;
    return true;
  }
}

int recover(const Invocation& invocation) {
  for (const std::string& path : invocation.operands) {
    const bool mended = may_need_recovery(path);
    if (mended) {
      host::complete_last_commit(path);
      if (Standing(path).status == "running") host::close_stored_log(path, "interrupted", "");
    }
    const Standing log(path);
    fmt::print("{}: {}; {}, with {} items\n", host::printable(path),
               mended ? "recovered" : "nothing to mend", host::printable(log.status), log.items);
  }
  return 0;
}

const Command kRecover({"recover", "LOG.h5...",
                        "Close the log of a killed run, with all that it had committed", 1,
                        SIZE_MAX, nullptr, recover});

}  // namespace
}  // namespace riffle::cli

#include "cli/command.hpp"
#include "verify/log_audit.hpp"

namespace riffle::cli {
namespace {

int verify(const Invocation& invocation) {
  for (const std::string& path : invocation.operands) {
    fmt::print("{}\n", host::printable(path + ": " + host::verify_log(path)));
  }
  return 0;
}

const Command kVerify({"verify", "LOG.h5...",
                       "Check that a log's answers and costs follow from its evaluations", 1,
                       SIZE_MAX, nullptr, verify});

}  // namespace
}  // namespace riffle::cli

// The report shows the same comparison, so it is the Python package's work.
#include "cli/command.hpp"
#include "cli/python.hpp"

namespace riffle::cli {
namespace {

void declare_diff(po::options_description& options) {
  options.add_options()("json", "print JSON, with nothing rounded or left out");
}

int diff(const Invocation& invocation) {
  std::vector<std::string> arguments{"--", invocation.operands[0], invocation.operands[1]};
  if (invocation.has("json")) arguments.insert(arguments.begin(), "--json");
  exec_python("riffle.difference", arguments);
}

const Command kDiff({"diff", "A.h5 B.h5",
                     "Split the gap in cost between two runs on the same items", 2, 2, declare_diff,
                     diff});

}  // namespace
}  // namespace riffle::cli

// Bundles are the Python package's work; this passes it the arguments.
#include <cstdlib>

#include "cli/command.hpp"
#include "cli/python.hpp"
#include "process/process.hpp"
#include "support/installation.hpp"

namespace riffle::cli {
namespace {

void declare_reproduce(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", value("DIR"), "a new folder for the bundle's files and the logs (required)");
  add("jobs,j", value<int>("N"), "runs at once (default: one for each core)");
  add("inputs", value<Texts>("PATH"), "where the inputs are that it lacks (repeatable)");
  add("yes", "run the bundle's code without asking");
}

int reproduce(const Invocation& invocation) {
  const std::string output = invocation.get("output");
  if (output.empty()) throw host::InputError("name a new folder with -o DIR");
  const int jobs = invocation.get("jobs", host::usable_cores());
  if (jobs < 1) throw host::InputError("-j must be at least 1");
  Texts arguments{"reproduce", "--output=" + output, fmt::format("--jobs={}", jobs)};
  for (const char* option : {"inputs", "plugin-path"}) {
    for (const std::string& path : invocation.get<Texts>(option))
      arguments.push_back(fmt::format("--{}={}", option, path));
  }
  if (invocation.has("yes")) arguments.emplace_back("--yes");
  arguments.insert(arguments.end(), {"--", invocation.operands[0]});
  setenv("RIFFLE_PROGRAM", host::program_path().c_str(), 1);
  setenv("PYTHONDONTWRITEBYTECODE", "1", 1);  // It would be written outside the folder.
  exec_python("riffle.bundles", arguments);
}

const Command kReproduce({"reproduce", "STUDY.tar.gz -o DIR",
                          "Repeat a bundle's runs, and say whether each is the same", 1, 1,
                          declare_reproduce, reproduce});

}  // namespace
}  // namespace riffle::cli

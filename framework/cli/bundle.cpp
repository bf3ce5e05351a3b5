// Bundles are the Python package's work; this passes it the arguments.
#include "cli/command.hpp"
#include "cli/python.hpp"

namespace riffle::cli {
namespace {

void declare_bundle(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", value("STUDY.tar.gz"), "the bundle (required)");
  add("hashes-only", "hold the inputs' hashes in place of their contents");
  add("include", value<Texts>("PATH"), "also hold this file or folder (repeatable)");
  add("inputs", value<Texts>("PATH"), "where an input that has moved is now (repeatable)");
  add("force", "replace an existing file");
}

int bundle(const Invocation& invocation) {
  const std::string output = invocation.get("output");
  if (output.empty()) throw host::InputError("name the bundle with -o STUDY.tar.gz");
  Texts arguments{"pack", "--output=" + output};
  for (const char* option : {"include", "inputs"}) {
    for (const std::string& path : invocation.get<Texts>(option))
      arguments.push_back(fmt::format("--{}={}", option, path));
  }
  for (const char* flag : {"hashes-only", "force"}) {
    if (invocation.has(flag)) arguments.push_back(fmt::format("--{}", flag));
  }
  arguments.insert(arguments.end(), {"--", invocation.operands[0]});
  exec_python("riffle.bundles", arguments);
}

const Command kBundle({"bundle", "DIR -o STUDY.tar.gz",
                       "Pack all that is needed to repeat a batch's runs elsewhere", 1, 1,
                       declare_bundle, bundle});

}  // namespace
}  // namespace riffle::cli

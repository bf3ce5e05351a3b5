#include <cerrno>

#include "cli/command.hpp"
#include "experiment/strategies.hpp"
#include "plugin/library.hpp"
#include "scaffold/scaffold.hpp"
#include "support/installation.hpp"
#include "support/quoting.hpp"

namespace riffle::cli {
namespace {

void declare_new(po::options_description& options) {
  options.add_options()("python", "write the orderer, monitor, updater, shedder or gate in Python");
}

/// A report must be able to tell it from a baseline.
std::string unused_strategy_name(const Invocation& invocation, const std::string& name) {
  const std::vector<host::Node> taken = host::Strategies(invocation.registry()).all();
  return std::ranges::count(taken, name, &host::Node::key) > 0 ? "my-" + name : name;
}

/// As the user can call it from the new folder.
std::string program() {
  const bool found_on_path = std::strchr(program_invocation_name, '/') == nullptr;
  return host::shell_word(found_on_path ? program_invocation_name : host::program_path().string());
}

int make_plugin(const Invocation& invocation) {
  const std::string& name = invocation.operands[1];
  const host::NewPlugin plugin{host::role_named(invocation.operands[0]), name,
                               unused_strategy_name(invocation, name), invocation.has("python")};
  host::make_plugin_folder(plugin);
  fmt::print(
      "Made the {role} {name}/{source}, which works as it is. Edit it, and then:\n\n"
      "  cd {name}\n{make}"
      "  {riffle} check {loadable}\n"
      "  {riffle} batch experiment.toml -o results\n"
      "  {riffle} report results -o report.html\n",
      fmt::arg("role", invocation.operands[0]), fmt::arg("name", name),
      fmt::arg("source", plugin.source()), fmt::arg("make", plugin.in_python ? "" : "  make\n"),
      fmt::arg("riffle", program()), fmt::arg("loadable", plugin.loadable()));
  return 0;
}

const Command kNew({"new", "ROLE NAME", "Make a folder with a working plugin and an experiment", 2,
                    2, declare_new, make_plugin});

}  // namespace
}  // namespace riffle::cli

#include "cli/program.hpp"

#include <algorithm>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>
#include <csignal>
#include <iostream>

#include "cli/command.hpp"
#include "cli/python.hpp"
#include "plugin/library.hpp"
#include "run/provenance.hpp"

namespace riffle::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

std::string overview() {
  std::string text =
      "Riffle answers many overlapping queries over a drifting stream at the least cost.\n\n"
      "usage: riffle COMMAND [--help]\n\n";
  for (const CommandSpec& command : Command::all()) {
    if (*command.summary != '\0')
      text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  }
  return text;
}

int run_command(const CommandSpec& command, const std::vector<std::string>& arguments) {
  po::options_description options("options", 100);
  if (command.declare != nullptr) command.declare(options);
  options.add_options()("plugin-path", value<Texts>("DIR"),
                        "also look for plugins here (repeatable)")("help,h", "show this text");
  const std::string usage =
      fmt::format("usage: riffle {} {} [options]", command.name, command.operands);

  Invocation invocation;
  try {
    // No abbreviations: a script that used one would break when an option is added.
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed =
        po::command_line_parser(arguments).options(options).style(style).run();
    invocation.operands = po::collect_unrecognized(parsed.options, po::include_positional);
    po::store(parsed, invocation.options);
  } catch (const po::error& error) {
    throw host::InputError(fmt::format("{}; see `riffle {} --help`", error.what(), command.name));
  }
  if (invocation.has("help")) {
    std::cout << command.summary << "\n\n" << usage << "\n\n" << options;
    return 0;
  }
  const std::size_t count = invocation.operands.size();
  if (count < command.min_operands || count > command.max_operands) {
    throw host::InputError(
        fmt::format("too {} arguments; {}", count < command.min_operands ? "few" : "many", usage));
  }
  return command.run(invocation);
}

int dispatch(std::vector<std::string> arguments) {
  std::ranges::sort(Command::all(), {},
                    [](const CommandSpec& command) { return std::string_view(command.name); });
  if (arguments.empty()) {
    std::cerr << overview();
    return kBadInput;
  }
  const std::string name = arguments.front();
  arguments.erase(arguments.begin());
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    std::cout << (name == "--version" ? fmt::format("riffle {}\n", host::riffle_version())
                                      : overview());
    return 0;
  }
  std::vector<std::string> names;
  for (const CommandSpec& command : Command::all()) {
    if (name == command.name) return run_command(command, arguments);
    if (*command.summary != '\0') names.emplace_back(command.name);
  }
  throw host::InputError(
      fmt::format("there is no command \"{}\"; {}", name, host::suggest(name, names)));
}

int run_and_report(std::vector<std::string> arguments) try {
  prefer_bundled_python();
  const int status = dispatch(std::move(arguments));
  if (std::cout.flush() && std::fflush(stdout) == 0) return status;
  throw std::runtime_error("cannot write to standard output");
} catch (const std::exception& error) {
  std::fflush(stdout);
  std::cerr << "riffle: " << host::printable(error.what()) << '\n';
  return dynamic_cast<const host::InputError*>(&error) != nullptr ? kBadInput : kFailed;
}

}  // namespace

int run_program(std::vector<std::string> arguments) {
  const int status = run_and_report(std::move(arguments));
  // Every log is closed, and a library may wait long for the threads that it was left with.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
  if (std::signal(SIGHUP, SIG_DFL) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  host::exit_libraries();
  return status;
}

}  // namespace riffle::cli

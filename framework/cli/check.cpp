#include <map>
#include <riffle/duration.hpp>
#include <sstream>

#include "check/examination.hpp"
#include "cli/command.hpp"
#include "experiment/toml_reader.hpp"
#include "support/installation.hpp"
#include "support/quoting.hpp"

namespace riffle::cli {
namespace {

using host::InputError;
using host::check::Finding;
using host::check::Request;
using host::check::Verdict;

void declare_check(po::options_description& options) {
  auto add = options.add_options();
  add("set", value<Texts>("KEY=VALUE"), "give the plugin a parameter (repeatable)");
  add("experiment", value("FILE"), "check a workload or filter as this experiment uses it");
  add("role", value("ROLE"), "only the plugin of this role, where there are several");
  add("seed", value<std::int64_t>("N"), "(default: 1)");
  add("only", value("CHECK"), "run one check");
  add("timeout", value("TIME"), "the time limit for each check, as in 90, 90s or 2m (default: 30)");
}

Request read_request(const Invocation& invocation) {
  Request request;
  request.plugin = invocation.operands.back();
  request.plugin_path = invocation.get<Texts>("plugin-path");
  if (invocation.has("role")) request.role = host::role_named(invocation.get("role"));
  request.seed = invocation.get("seed", request.seed);
  if (request.seed < 0 || request.seed > INT32_MAX)
    throw InputError(fmt::format("--seed must be from 0 to {}", INT32_MAX));
  request.only = invocation.get("only");
  if (invocation.has("experiment")) {
    if (invocation.has("set"))
      throw InputError("--experiment gives the plugin its parameters; leave out --set");
    request.experiment = host::read_toml(invocation.get("experiment"));
  }
  for (const host::Override& change : invocation.overrides())
    host::apply_override(request.parameters, change);
  return request;
}

/// The arguments that make the same request, of the check `only` or of all.
Texts arguments_for(const Invocation& invocation, const Request& request, const std::string& only) {
  Texts words{request.plugin};
  for (const std::string option : {"plugin-path", "set"}) {
    for (const std::string& value : invocation.get<Texts>(option.c_str()))
      words.insert(words.end(), {"--" + option, value});
  }
  for (const std::string option : {"experiment", "role"}) {
    if (invocation.has(option.c_str()))
      words.insert(words.end(), {"--" + option, invocation.get(option.c_str())});
  }
  words.insert(words.end(), {"--seed", std::to_string(request.seed)});
  if (!only.empty()) words.insert(words.end(), {"--only", only});
  return words;
}

std::string command_line(const Texts& arguments) {
  std::string line = "riffle check";
  for (const std::string& word : arguments) line += " " + host::shell_word(word);
  return line;
}

void print_indented(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    fmt::print("{:11}{}\n", "", host::printable(line));
}

host::Seconds read_timeout(const std::string& text) {
  if (text == "inf") return host::Seconds(INFINITY);
  if (const auto duration = parse_duration(text, "s")) return *duration;
  throw InputError(fmt::format("--timeout must be above 0, as in 90, 90s or 2m, not \"{}\"", text));
}

int check_plugin(const Invocation& invocation) {
  const Request request = read_request(invocation);
  const host::Seconds time_limit = read_timeout(invocation.get<std::string>("timeout", "30s"));

  const auto child_command = [&](std::size_t first) {
    Texts words = arguments_for(invocation, request, request.only);
    words.insert(words.begin(),
                 {host::installation().command, "check-child", std::to_string(first)});
    return words;
  };

  std::map<Verdict, int> counts;
  Finding last;
  host::check::examine(request, time_limit, child_command, [&](const Finding& finding) {
    constexpr std::array kVerdicts = {"ok", "FAILED", "not run"};
    if (finding.plugin != last.plugin)
      fmt::print("{}{}\n", counts.empty() ? "" : "\n", host::printable(finding.plugin));
    fmt::print("  {:<9}{:<16}{}\n", kVerdicts.at(static_cast<int>(finding.verdict)), finding.check,
               finding.promise);
    if (finding.detail != last.detail || finding.plugin != last.plugin) {
      print_indented(finding.detail);
      if (finding.verdict == Verdict::Failed)
        print_indented("to repeat it: " +
                       command_line(arguments_for(invocation, request, finding.check)));
    }
    std::fflush(stdout);
    ++counts[finding.verdict];
    last = finding;
  });

  const int failed = counts[Verdict::Failed];
  const int not_run = counts[Verdict::NotRun];
  fmt::print("\n{} passed, {} failed, {} not run\n", counts[Verdict::Passed], failed, not_run);
  std::fflush(stdout);
  if (failed > 0) throw std::runtime_error(request.plugin + " failed its check");
  if (not_run > 0) {
    throw InputError(
        "the check is incomplete; give what is missing with --set KEY=VALUE or, for a workload or "
        "filter, with --experiment FILE");
  }
  return 0;
}

int check_as_child(const Invocation& invocation) {
  host::check::run_checks(read_request(invocation), std::stoul(invocation.operands[0]));
  return 0;
}

const Command kCheckChild({"check-child", "FIRST PLUGIN", "", 2, 2, declare_check, check_as_child});
const Command kCheck({"check", "PLUGIN", "Put a plugin through what its role promises", 1, 1,
                      declare_check, check_plugin});

}  // namespace
}  // namespace riffle::cli

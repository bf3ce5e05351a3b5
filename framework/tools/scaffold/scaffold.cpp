#include "scaffold/scaffold.hpp"

#include <fstream>
#include <map>

#include "plugin/library.hpp"
#include "support/errors.hpp"
#include "support/installation.hpp"

namespace riffle::host {
namespace {

namespace fs = std::filesystem;

void check_name(const std::string& name) {
  constexpr std::size_t kLongest = 64;
  const bool plain = std::ranges::all_of(
      name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; });
  if (plain && name.size() <= kLongest && std::isalpha(name[0]) != 0) return;
  throw InputError(fmt::format(
      "\"{}\" cannot name a plugin; use up to {} letters, digits, - and _, and start with a letter",
      name, kLongest));
}

std::string read_shared(const std::string& file) {
  const fs::path path = installation_prefix() / "share" / "riffle" / file;
  std::ifstream input(path, std::ios::binary);
  if (!input) throw std::runtime_error("cannot read " + path.string() + "; install Riffle again");
  return {std::istreambuf_iterator<char>(input), {}};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

/// "cost-spike" gives CostSpikeMonitor. The role keeps it clear of macros and of the SDK's names.
std::string class_name(const NewPlugin& plugin) {
  const std::string role = kRoleNames.at(plugin.role);
  const bool has_role = plugin.name.ends_with("-" + role) || plugin.name.ends_with("_" + role);
  std::string name;
  bool starts_word = true;
  for (const char c : has_role ? plugin.name : plugin.name + "-" + role) {
    const bool is_gap = c == '-' || c == '_';
    if (!is_gap) name += starts_word ? static_cast<char>(std::toupper(c)) : c;
    starts_word = is_gap;
  }
  return name;
}

/// The role's example, under the new name.
std::string source_of(const NewPlugin& plugin) {
  const std::string role = kRoleNames.at(plugin.role);
  std::string text = read_shared(plugin.in_python ? "examples/python/" + role + ".py"
                                                  : "examples/cpp/" + role + ".cpp");
  constexpr std::string_view kOpening = "\nclass ";
  const std::size_t start = text.find(kOpening) + kOpening.size();
  text.replace(start, text.find_first_of(" (", start) - start, class_name(plugin));
  if (plugin.in_python) return text;
  return text.substr(0, text.rfind("RIFFLE_PLUGIN(")) +
         fmt::format("RIFFLE_PLUGIN({}, \"{}\")\n", class_name(plugin), plugin.name);
}

std::string from_template(const std::string& file, const NewPlugin& plugin) {
  const std::string prefix_for_make =
      replaced(replaced(installation_prefix().string(), "$", "$$"), "#", "\\#");
  std::string text = replaced(read_shared("templates/" + file), "@NAME@", plugin.name);
  text = replaced(text, "@STRATEGY@", plugin.strategy_name);
  text = replaced(text, "@PLUGIN@", plugin.loadable());
  return replaced(text, "@PREFIX@", prefix_for_make);
}

std::map<std::string, std::string> files_of(const NewPlugin& plugin) {
  std::map<std::string, std::string> files{
      {plugin.source(), source_of(plugin)},
      {"experiment.toml", from_template(std::string(kRoleNames.at(plugin.role)) + ".toml", plugin)},
      {".gitignore", from_template("gitignore", plugin)}};
  if (!plugin.in_python) {
    for (const std::string name : {"Makefile", "CMakeLists.txt"})
      files[name] = from_template(name + ".in", plugin);
  }
  if (plugin.role == RIFFLE_FILTER) files["readings.csv"] = read_shared("data/readings.csv");
  if (plugin.role == RIFFLE_SHEDDER || plugin.role == RIFFLE_GATE)
    files["messages.csv"] = read_shared("templates/messages.csv");
  return files;
}

}  // namespace

void make_plugin_folder(const NewPlugin& plugin) {
  check_name(plugin.name);
  if (plugin.in_python && (plugin.role == RIFFLE_WORKLOAD || plugin.role == RIFFLE_FILTER)) {
    throw InputError(
        "--python makes an orderer, monitor, updater, shedder or gate. A filter in Python is a "
        "plain function, and a workload is written in C++; see docs/python.md");
  }
  const std::map<std::string, std::string> files = files_of(plugin);
  std::error_code error;
  if (!fs::create_directory(plugin.name, error)) {
    throw InputError(!error || error == std::errc::file_exists
                         ? plugin.name +
                               " exists already; choose another name, or another working folder"
                         : fmt::format("cannot make the folder {} ({}); work in another place",
                                       plugin.name, error.message()));
  }
  for (const auto& [name, text] : files) {
    const fs::path path = fs::path(plugin.name) / name;
    if ((std::ofstream(path, std::ios::binary) << text).flush()) continue;
    fs::remove_all(plugin.name, error);
    throw std::runtime_error("cannot write " + path.string() + "; is the disk full?");
  }
}

}  // namespace riffle::host

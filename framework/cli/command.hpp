// What the commands share. Each is one file that defines a static Command.
#pragma once

#include <atomic>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"

namespace riffle::cli {

namespace po = boost::program_options;

using Texts = std::vector<std::string>;

/// A command's parsed arguments.
struct Invocation {
  std::vector<std::string> operands;
  po::variables_map options;

  bool has(const char* option) const { return options.contains(option); }
  template <class T = std::string>
  T get(const char* option, const T& fallback = {}) const {
    return has(option) ? options[option].as<T>() : fallback;
  }
  /// With the folders of --plugin-path, which every command takes.
  host::Registry registry() const;
  /// From --strategy and --set.
  std::vector<host::Override> overrides() const;
};

struct CommandSpec {
  const char* name;
  const char* operands;  ///< for the usage line
  const char* summary;   ///< empty for a command that only Riffle itself calls
  std::size_t min_operands;
  std::size_t max_operands;
  void (*declare)(po::options_description& options);  ///< may be null
  int (*run)(const Invocation& invocation);           ///< returns the exit status
};

struct Command {
  explicit Command(const CommandSpec& spec) { all().push_back(spec); }
  static std::vector<CommandSpec>& all();
};

/// An option's value, which the help calls `name`.
template <class T = std::string>
auto* value(const char* name) {
  return po::value<T>()->value_name(name);
}

/// Declares --strategy and --set.
void add_override_options(po::options_description& options);

void warn(const std::string& message);

/// Slurm and `timeout` signal a process both by itself and with its group, so a batch ignores it.
enum class SecondSignal { Kills, Ignored };

/// From now on SIGINT, SIGTERM and SIGHUP set the flag.
const std::atomic<bool>& catch_stop_signals(SecondSignal second = SecondSignal::Kills);
/// The same flag, without catching anything yet.
const std::atomic<bool>& stop_requested();

/// Refuses to write over one of `inputs`, and over any other file that has contents unless forced.
/// Makes the folder.
void check_output(const std::filesystem::path& path, bool force,
                  const std::vector<std::filesystem::path>& inputs);

}  // namespace riffle::cli

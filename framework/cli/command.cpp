#include "cli/command.hpp"

#include <unistd.h>

#include <csignal>
#include <cstring>

namespace riffle::cli {

namespace fs = std::filesystem;

namespace {

std::atomic<bool> stop{false};
std::atomic<pid_t> stoppable{0};

/// A plugin's forked worker inherits this, and must die when the plugin ends it. It outlasts a
/// signal to the whole process group, since the item that it works on is still to be finished.
void on_stop_signal(int signal, siginfo_t* sent, void* /*context*/) {
  if (getpid() == stoppable) {
    stop = true;
  } else if (sent->si_pid == stoppable || sent->si_pid == getpid() || getppid() != stoppable) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

}  // namespace

std::vector<CommandSpec>& Command::all() {
  static std::vector<CommandSpec> commands;
  return commands;
}

host::Registry Invocation::registry() const {
  return host::Registry::standard(get<Texts>("plugin-path"));
}

std::vector<host::Override> Invocation::overrides() const {
  std::vector<host::Override> changes;
  if (has("strategy")) {
    host::Node name = host::Node::of_text(get("strategy"));
    name.where.source = std::make_shared<const host::Source>(host::Source{"--strategy", "."});
    changes.push_back({{"strategy"}, std::move(name)});
  }
  for (const std::string& assignment : get<Texts>("set")) {
    changes.push_back(host::parse_override(assignment));
  }
  return changes;
}

void add_override_options(po::options_description& options) {
  auto add = options.add_options();
  add("strategy", value("NAME"), "use a named strategy in place of the experiment's");
  add("set", value<Texts>("KEY=VALUE"), "change one key, as in workload.items=500 (repeatable)");
}

void warn(const std::string& message) {
  // On a terminal, the progress bar may be on this line.
  const char* erase = isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
  // Unlike fmt::print, this does not throw when the terminal has gone.
  std::fputs(fmt::format("{}warning: {}\n", erase, host::printable(message)).c_str(), stderr);
}

const std::atomic<bool>& stop_requested() { return stop; }

const std::atomic<bool>& catch_stop_signals(SecondSignal second) {
  stoppable = getpid();
  struct sigaction action{};
  action.sa_sigaction = on_stop_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  if (second == SecondSignal::Kills) action.sa_flags |= SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  // A terminal that closes may send it twice, and under nohup it stays ignored.
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  // A closed pipe or a file size limit is then a failed write, and the log can still be closed.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  return stop;
}

void check_output(const fs::path& path, bool force, const std::vector<fs::path>& inputs) {
  const auto refusal = [&](const std::string& fault) {
    return host::InputError(path.string() + " " + fault);
  };
  std::error_code error;
  if (fs::is_directory(path, error) || !path.has_filename())
    throw refusal("is a folder; name a file");
  for (const fs::path& input : inputs) {
    if (fs::equivalent(path, input, error))
      throw refusal("is an input of this run; choose another name");
  }
  if (!force && fs::is_regular_file(path, error) && fs::file_size(path) > 0) {
    throw refusal("exists already; choose another name, or pass --force to replace it");
  }
  const fs::path folder = fs::absolute(path).parent_path();
  fs::create_directories(folder, error);
  if (error || access((fs::exists(path, error) ? path : folder).c_str(), W_OK) != 0) {
    throw refusal(fmt::format("cannot be written ({}); choose another place",
                              error ? error.message() : std::strerror(errno)));
  }
}

}  // namespace riffle::cli

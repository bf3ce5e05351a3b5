#include "cli/python.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "support/installation.hpp"

namespace riffle::cli {
namespace {

/// Empty if the user chose none.
std::string chosen_interpreter() {
  const char* chosen = std::getenv("RIFFLE_PYTHON");
  return chosen != nullptr ? chosen : "";
}

std::string interpreter() {
  if (std::string chosen = chosen_interpreter(); !chosen.empty()) return chosen;
  return access(RIFFLE_BUILD_PYTHON, X_OK) == 0 ? RIFFLE_BUILD_PYTHON : "python3";
}

}  // namespace

void prefer_bundled_python() {
  const std::filesystem::path python = host::library_folder() / "runtime" / "bin" / "python3";
  if (chosen_interpreter().empty() && access(python.c_str(), F_OK) == 0)
    setenv("RIFFLE_PYTHON", python.c_str(), 1);
}

std::vector<std::string> python_command(const std::string& module,
                                        const std::vector<std::string>& arguments) {
  std::string path = (host::library_folder() / "python").string();
  if (const char* rest = std::getenv("PYTHONPATH"); rest != nullptr && *rest != '\0')
    path += std::string(":") + rest;
  setenv("PYTHONPATH", path.c_str(), 1);
  // -P keeps the working folder off the path, so that users' files hide no module.
  std::vector<std::string> command{interpreter(), "-P", "-m", module};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

void exec_python(const std::string& module, const std::vector<std::string>& arguments) {
  std::vector<std::string> command = python_command(module, arguments);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words[0], words.data());
  throw std::runtime_error(
      "cannot start " + command[0] + ": " + std::strerror(errno) +
      "; set RIFFLE_PYTHON to a Python 3.11 or later that has the analysis packages");
}

}  // namespace riffle::cli

// Starts the parts of Riffle that are written in Python.
#pragma once

#include <string>
#include <vector>

namespace riffle::cli {

/// Points RIFFLE_PYTHON at the installation's own Python, if it has one and the user chose no
/// other.
void prefer_bundled_python();

/// The command line that runs a module of the package `riffle`. It also puts the package that came
/// with this program on PYTHONPATH. The interpreter is RIFFLE_PYTHON, else the one that Riffle was
/// built with, else python3.
std::vector<std::string> python_command(const std::string& module,
                                        const std::vector<std::string>& arguments);

/// Replaces this process with that command.
[[noreturn]] void exec_python(const std::string& module, const std::vector<std::string>& arguments);

}  // namespace riffle::cli

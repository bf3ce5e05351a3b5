// An installation that brings a Python of its own uses that one, unless the user chose another.
#include <cstdlib>

#include "support/installation.hpp"

namespace riffle::cli {
namespace {

bool prefer_bundled_python() {
  const std::filesystem::path python = host::library_folder() / "runtime" / "bin" / "python3";
  const char* chosen = std::getenv("RIFFLE_PYTHON");
  std::error_code ignored;
  if ((chosen != nullptr && *chosen != '\0') || !std::filesystem::exists(python, ignored))
    return false;
  return setenv("RIFFLE_PYTHON", python.c_str(), 1) == 0;
}

[[maybe_unused]] const bool kUsesBundledPython = prefer_bundled_python();

}  // namespace
}  // namespace riffle::cli

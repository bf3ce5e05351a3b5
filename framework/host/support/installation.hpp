// Where the running program's own files are. The build tree is laid out like an installation.
#pragma once

#include <filesystem>

namespace riffle::host {

inline std::filesystem::path program_path() {
  return std::filesystem::read_symlink("/proc/self/exe");
}
inline std::filesystem::path installation_prefix() {
  return program_path().parent_path().parent_path();
}
inline std::filesystem::path library_folder() { return installation_prefix() / "lib" / "riffle"; }

}  // namespace riffle::host

// Where Riffle's own files are. The build tree is laid out like an installation.
#pragma once

#include <filesystem>

namespace riffle::host {

/// Unless a library says otherwise before it uses the host, the host is the running program.
struct Installation {
  std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  /// These two hold even if the file has been replaced since.
  std::filesystem::path command = "/proc/self/exe";
  std::filesystem::path code = "/proc/self/exe";
};

inline Installation& installation() {
  static Installation running;
  return running;
}

inline std::filesystem::path program_path() {
  const std::filesystem::path& command = installation().command;
  return command == "/proc/self/exe" ? std::filesystem::read_symlink(command) : command;
}
inline std::filesystem::path installation_prefix() { return installation().prefix; }
inline std::filesystem::path library_folder() { return installation_prefix() / "lib" / "riffle"; }

}  // namespace riffle::host

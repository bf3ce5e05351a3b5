// A new plugin's folder, made of the installation's examples and templates.
#pragma once

#include <string>

namespace riffle::host {

struct NewPlugin {
  int role;
  std::string name;           ///< also its folder's
  std::string strategy_name;  ///< of the strategy that its experiment races
  bool in_python;

  /// Within its folder: the file to edit, and the one to load.
  std::string source() const { return name + (in_python ? ".py" : ".cpp"); }
  std::string loadable() const { return in_python ? source() : "build/" + name + ".so"; }
};

/// In the working folder. Throws an InputError, with nothing written, for a bad name or one that is
/// taken.
void make_plugin_folder(const NewPlugin& plugin);

}  // namespace riffle::host

// Words on the command lines of `riffle new` and `riffle check`, read and written.
#pragma once

#include <string>

namespace riffle::host {

/// RIFFLE_MONITOR for "monitor", and so on. Throws an InputError for any other word.
int role_named(const std::string& name);

/// As one word of a shell command, quoted only if it has to be.
std::string shell_word(const std::string& text);

}  // namespace riffle::host

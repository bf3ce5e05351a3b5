// Users' text, kept as text in the formats that the host writes.
#pragma once

#include <string>
#include <string_view>

namespace riffle::host {

/// As a string of JSON, which is also one of TOML.
std::string in_quotes(std::string_view text);

/// As one part of a TOML key, quoted only if it has to be.
std::string toml_key(const std::string& key);

/// As a CSV cell. An apostrophe goes before what a spreadsheet would take for a formula or number.
std::string csv_text(std::string_view text);

/// As one word of a shell command, quoted only if it has to be.
std::string shell_word(const std::string& text);

}  // namespace riffle::host

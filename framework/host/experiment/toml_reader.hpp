// TOML text to Nodes. The only place that knows toml++.
#pragma once

#include <filesystem>
#include <string_view>

#include "support/node.hpp"

namespace riffle::host {

Node parse_toml(std::string_view text, Source source);
Node read_toml(const std::filesystem::path& path);

}  // namespace riffle::host

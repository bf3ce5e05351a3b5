// One item's story, as `riffle explain` tells it. docs/workbench.md has the keys.
#pragma once

#include <filesystem>
#include <string>

#include "support/json.hpp"

namespace riffle::host {

Json item_story(const std::filesystem::path& log, std::int64_t item);

/// For a terminal.
std::string story_text(const Json& story);

}  // namespace riffle::host

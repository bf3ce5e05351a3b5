// Cuts JSON objects out of a text, and flattens them into cells.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "record.hpp"

namespace riffle::tabular {

using JsonMembers = std::vector<std::pair<std::string, Cell>>;

/// Reads the object that `text` starts with and returns its length, or nothing if it is not
/// complete. {"a": {"b": 1}} has the member "a.b", and a list stays JSON text. Throws Malformed.
std::optional<std::size_t> split_object(std::string_view text, bool at_end, JsonMembers& members);

}  // namespace riffle::tabular

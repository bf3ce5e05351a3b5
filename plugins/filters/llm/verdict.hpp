// Whether a reply says yes or no.
#pragma once

#include <optional>
#include <string_view>

namespace riffle::llm {

/// Nothing unless the reply begins with yes, no, true or false, set off from whatever follows, and
/// the rest neither contradicts it nor shows doubt.
std::optional<bool> verdict(std::string_view reply);

}  // namespace riffle::llm

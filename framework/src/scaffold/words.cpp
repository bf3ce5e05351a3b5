#include "scaffold/words.hpp"

#include "plugin/library.hpp"
#include "support/errors.hpp"

namespace riffle::host {

int role_named(const std::string& name) {
  const auto* found = std::ranges::find(kRoleNames, name);
  if (found != kRoleNames.end()) return static_cast<int>(found - kRoleNames.begin());
  throw InputError(fmt::format("there is no role \"{}\"; {}", name,
                               suggest(name, {kRoleNames.begin(), kRoleNames.end()})));
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=/.,:@").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

}  // namespace riffle::host

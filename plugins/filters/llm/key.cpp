#include "key.hpp"

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <riffle/context.hpp>

namespace riffle::llm {
namespace {

constexpr std::size_t kTellingPiece = 12;
constexpr std::size_t kLongestQuote = 200;

/// What does not look like a variable's name may be the key itself.
std::string variable_title(const std::string& name) {
  const bool usual =
      name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == std::string::npos &&
      (name.size() < 20 || name.find('_') != std::string::npos);
  return usual ? "the environment variable " + name
               : "the environment variable that \"key_variable\" names";
}

}  // namespace

Key::Key(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  if (value == nullptr || *value == '\0') {
    throw BadInput(
        variable_title(variable) + " is not set, or is empty; set it to the server's key",
        "key_variable");
  }
  secret_ = value;
  if (std::ranges::any_of(secret_, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
    throw BadInput(variable_title(variable) +
                       " holds a space, a line break or a character outside ASCII; set it to the "
                       "key alone",
                   "key_variable");
  }
}

std::string Key::hidden_in(std::string_view text) const {
  if (secret_.empty()) return std::string(text);
  std::string shown;
  while (!text.empty()) {
    std::size_t length = 0;
    while (length < text.size() && secret_.find(text.substr(0, length + 1)) != std::string::npos)
      ++length;
    const bool tells = length >= std::min(kTellingPiece, secret_.size());
    shown += tells ? "[key]" : text.substr(0, 1);
    text.remove_prefix(tells ? length : 1);
  }
  return shown;
}

std::string Key::quote(std::string_view text) const {
  std::string shown = hidden_in(text);
  if (shown.size() > kLongestQuote) shown.replace(kLongestQuote, std::string::npos, "...");
  return nlohmann::json(shown).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace riffle::llm

#include "support/quoting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace riffle::host {

std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') out += '\\';
    out += byte < 0x20 || byte == 0x7f ? fmt::format("\\u{:04x}", byte) : std::string(1, c);
  }
  return out + '"';
}

std::string toml_key(const std::string& key) {
  const bool bare = !key.empty() && std::ranges::all_of(key, [](unsigned char c) {
    return (c < 0x80 && std::isalnum(c) != 0) || c == '_' || c == '-';
  });
  return bare ? key : in_quotes(key);
}

std::string csv_text(std::string_view text) {
  constexpr auto kAbsent = std::string_view::npos;
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula = first != kAbsent && std::string_view("=+-@'").find(text[first]) != kAbsent;
  const bool numeric = text.find_first_of("0123456789") != kAbsent &&
                       text.find_first_not_of("0123456789.,:/-eE% ") == kAbsent;
  std::string cell = formula || numeric ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",;\"\t\r\n") != std::string::npos ? '"' + cell + '"' : cell;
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

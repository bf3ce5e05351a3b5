#include "support/quoting.hpp"

#include <fmt/format.h>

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

}  // namespace riffle::host

#include "support/errors.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace riffle::host {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto fold = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (fold(letter) == fold(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string Location::prefix() const {
  if (!source) return "";
  return line > 0 ? fmt::format("{}:{}: ", source->name, line) : source->name + ": ";
}

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
  constexpr std::size_t kLongestCompared = 100;
  constexpr std::size_t kMostListed = 20;
  if (known.empty()) return "there are none to choose from";

  // A column's name comes from a file, and may be a whole line of it.
  const auto shown = [](const std::string& text) {
    const std::string start = fmt::format("{:.100}", text);
    return start.size() < text.size() ? start + "..." : start;
  };
  name = name.substr(0, kLongestCompared);
  const std::string* closest = nullptr;
  std::size_t least = name.size() <= 3 ? 2 : 3;
  for (const std::string& candidate : known) {
    const std::size_t distance = edit_distance(name, candidate.substr(0, kLongestCompared));
    if (distance < least) {
      closest = &candidate;
      least = distance;
    }
  }
  if (closest != nullptr) return fmt::format("did you mean \"{}\"?", shown(*closest));

  std::string list = "choose from " + shown(known[0]);
  for (std::size_t i = 1; i < std::min(known.size(), kMostListed); ++i)
    list += ", " + shown(known[i]);
  if (known.size() > kMostListed) list += fmt::format(" and {} more", known.size() - kMostListed);
  return list;
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool control = (byte < 0x20 && c != '\n' && c != '\t') || byte == 0x7f;
    safe += control ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return safe;
}

}  // namespace riffle::host

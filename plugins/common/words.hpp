// Splits a text into tokens, whose number predicts its cost, and into hashed words for learners.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace riffle::common {

inline bool is_space(unsigned char c) { return c <= ' '; }

/// The stretches between white space.
inline int count_tokens(std::string_view text) {
  int tokens = 0;
  bool after_space = true;
  for (const unsigned char c : text) {
    tokens += after_space && !is_space(c) ? 1 : 0;
    after_space = is_space(c);
  }
  return tokens;
}

/// Spreads every bit of the input over the output (SplitMix64's last step).
inline std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// FNV-1a, blind to the case of ASCII letters.
inline std::uint64_t hash_word(std::string_view word) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char c : word)
    hash = (hash ^ (c >= 'A' && c <= 'Z' ? c + 32 : c)) * 0x100000001b3;
  return scramble(hash);
}

/// Visits each run of letters, digits and apostrophes, and each other character that is not a
/// space. From U+2000 on, where symbols, emoji and ideographs lie, every character stands alone.
template <class Visit>
void for_each_word(std::string_view text, Visit visit) {
  const auto joins = [](unsigned char c) {
    const int lower = c | 32;
    return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c == '\'' ||
           (c >= 0x80 && c < 0xe2);
  };
  const auto continues_character = [](unsigned char c) { return (c & 0xc0) == 0x80; };
  for (std::size_t start = 0, stop = 0; start < text.size(); start = stop) {
    ++stop;
    if (is_space(text[start])) continue;
    const bool word = joins(text[start]);
    while (stop < text.size() && (word ? joins(text[stop]) : continues_character(text[stop])))
      ++stop;
    visit(text.substr(start, stop - start));
  }
}

}  // namespace riffle::common

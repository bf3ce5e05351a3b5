// What a learner sees of an item: hashed words, word pairs, stems and capitals, and numbers.
#pragma once

#include <cmath>
#include <common/words.hpp>
#include <cstdint>
#include <string_view>
#include <vector>

namespace riffle::learning {

/// Each feature is a row of the learner's table.
struct Features {
  struct Number {
    std::uint32_t row;
    float value;
  };

  /// What each word counts for, so that a long text weighs as much as a short one.
  float word_value() const { return 1 / std::sqrt(static_cast<float>(words.size() + 1)); }

  std::vector<std::uint32_t> words;  ///< each once for each text
  std::vector<Number> numbers;
};

class WordHasher {
 public:
  WordHasher() = default;
  /// `rows` is a power of two.
  explicit WordHasher(std::size_t rows) : present_(rows) {}

  /// The same word is another feature under another salt.
  void add(std::string_view text, Features& x, std::uint64_t salt = 0) {
    const auto mark = [&](std::uint64_t hash) {
      const auto row = static_cast<std::uint32_t>((hash + salt) & (present_.size() - 1));
      if (!present_[row]) x.words.push_back(row);
      present_[row] = true;
    };
    std::uint64_t previous = 0;
    std::uint64_t shapes = 0;
    common::for_each_word(text.substr(0, kMostBytes), [&](std::string_view word) {
      const std::uint64_t hash = common::hash_word(word);
      mark(hash);
      mark(common::scramble(hash + 3 * previous));
      if (word.size() >= kStem) mark(common::hash_word(word.substr(0, kStem)) + 1);
      const bool capital = word[0] >= 'A' && word[0] <= 'Z';
      shapes = ((shapes << 8) | (capital           ? 'A'
                                 : word.size() > 1 ? 'a'
                                                   : word[0] & 0xff)) &
               0xffffff;
      if (capital) {
        mark(common::scramble(previous + 1));
        mark(common::scramble(shapes));
      }
      previous = hash;
    });
    for (const std::uint32_t row : x.words) present_[row] = false;
  }

 private:
  static constexpr std::size_t kStem = 4;
  static constexpr std::size_t kMostBytes = 1 << 14;

  std::vector<bool> present_;  ///< all false between calls
};

}  // namespace riffle::learning

// Online logistic regression on hashed words, word pairs, stems and capitals.
#pragma once

#include <cmath>
#include <common/words.hpp>
#include <cstdint>
#include <riffle/random.hpp>
#include <vector>

namespace riffle::triage {

inline double logistic(double score) { return 1 / (1 + std::exp(-score)); }

/// The indices of the features that a text has, each once.
using Features = std::vector<std::uint32_t>;

class Learner {
 public:
  Learner() = default;
  /// Each label is followed by `replays` steps on labels drawn from the last `memory`.
  Learner(double rate, int replays, int memory)
      : rate_(static_cast<float>(rate)),
        replays_(replays),
        memory_(memory),
        slots_(kSlots),
        present_(kSlots) {}

  Features features(std::string_view text) {
    Features x;
    const auto add = [&](std::uint64_t hash) {
      const auto index = static_cast<std::uint32_t>(hash % kSlots);
      if (!present_[index]) x.push_back(index);
      present_[index] = true;
    };
    std::uint64_t previous = 0;
    std::uint64_t shapes = 0;
    common::for_each_word(text.substr(0, kMostBytes), [&](std::string_view word) {
      const std::uint64_t hash = common::hash_word(word);
      add(hash);
      add(common::scramble(hash + 3 * previous));
      if (word.size() >= kStem) add(common::hash_word(word.substr(0, kStem)) + 1);
      const bool capital = word[0] >= 'A' && word[0] <= 'Z';
      shapes = ((shapes << 8) | (capital           ? 'A'
                                 : word.size() > 1 ? 'a'
                                                   : word[0] & 0xff)) &
               0xffffff;
      if (capital) {
        add(common::scramble(previous + 1));
        add(common::scramble(shapes));
      }
      previous = hash;
    });
    for (const std::uint32_t index : x) present_[index] = false;
    return x;
  }

  /// The log-odds of a match, before calibration.
  double score(const Features& x) const {
    float sum = 0;
    for (const std::uint32_t index : x) sum += slots_[index].weight;
    return bias_ + sum * scale(x);
  }

  void learn(Features x, bool positive, Random& random) {
    descend(x, positive);
    if (std::ssize(recent_) < memory_) recent_.emplace_back();
    recent_[labels_++ % memory_] = {std::move(x), positive};
    for (int i = 0; i < replays_; ++i) {
      const Example& again = recent_[random.below(recent_.size())];
      descend(again.x, again.positive);
    }
  }

 private:
  static constexpr std::size_t kSlots = 1 << 19;
  static constexpr std::size_t kStem = 4;
  static constexpr std::size_t kMostBytes = 1 << 14;
  static constexpr float kFirstSquares = 0.01F;
  static constexpr float kForgetting = 0.999F;
  static constexpr double kBiasRate = 0.01;

  struct Slot {
    float weight = 0;
    float squares = 0;
  };
  struct Example {
    Features x;
    bool positive = false;
  };

  static float scale(const Features& x) { return 1 / std::sqrt(static_cast<float>(x.size() + 1)); }

  /// AdaGrad, whose sums fade so that no weight ever stops following a drift.
  void descend(const Features& x, bool positive) {
    const double error = logistic(score(x)) - (positive ? 1 : 0);
    const float gradient = static_cast<float>(error) * scale(x);
    for (const std::uint32_t index : x) {
      Slot& slot = slots_[index];
      slot.squares = kForgetting * slot.squares + gradient * gradient;
      slot.weight -= rate_ * gradient / std::sqrt(kFirstSquares + slot.squares);
    }
    bias_ -= kBiasRate * error;
  }

  float rate_ = 0;
  int replays_ = 0;
  int memory_ = 1;
  std::vector<Slot> slots_;
  std::vector<bool> present_;  ///< all false between calls
  double bias_ = 0;
  std::vector<Example> recent_;
  std::int64_t labels_ = 0;
};

}  // namespace riffle::triage

// Random numbers that are the same with every compiler, which <random>'s distributions are not.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>

namespace riffle {

/// xoshiro256++ (Blackman and Vigna), seeded through SplitMix64.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0) {
    for (std::uint64_t& word : state_) {
      seed += 0x9e3779b97f4a7c15;
      word = (seed ^ (seed >> 30)) * 0xbf58476d1ce4e5b9;
      word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
      word ^= word >> 31;
    }
  }

  std::uint64_t bits() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  /// A separate stream, so that drawing more for one purpose does not disturb another.
  Random fork() { return Random(bits()); }

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  bool chance(double probability) { return uniform() < probability; }

  /// In [0, count), for a positive count.
  template <class Integer>
  Integer below(Integer count) {
    const auto range = static_cast<std::uint64_t>(count);
    const std::uint64_t biased = -range % range;
    std::uint64_t draw = bits();
    while (draw < biased) draw = bits();
    return static_cast<Integer>(draw % range);
  }

  /// In [low, high].
  template <class Integer>
  Integer between(Integer low, Integer high) {
    return low + below<Integer>(high - low + 1);
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// An index drawn in proportion to its weight, or -1 if no weight is positive.
  int weighted(std::span<const double> weights) {
    double total = 0;
    for (const double weight : weights) total += weight > 0 ? weight : 0;
    double target = uniform() * total;
    int drawn = -1;
    for (int i = 0; i < std::ssize(weights) && target >= 0; ++i) {
      if (weights[i] > 0) {
        drawn = i;
        target -= weights[i];
      }
    }
    return drawn;
  }

  template <class Sequence>
  void shuffle(Sequence& values) {
    for (auto left = values.size(); left > 1; --left)
      std::swap(values[left - 1], values[below(left)]);
  }

 private:
  std::array<std::uint64_t, 4> state_{};
};

}  // namespace riffle

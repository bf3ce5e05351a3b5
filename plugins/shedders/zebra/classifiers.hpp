// Zebra's probabilistic filters (section 3): feature hashing and three classifiers.
#pragma once

#include <cstdint>
#include <memory>
#include <riffle/random.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::zebra {

struct Entry {
  std::uint32_t index;
  float value;
};
/// A sparse vector of length 1, by ascending index.
using Features = std::vector<Entry>;

/// Equation 7, where x says which words occur.
Features hash_features(std::string_view text, int dimensions);

struct Example {
  Features x;
  bool positive;
};

struct Training {
  int dimensions = 1 << 15;
  int epochs = 3;
  std::vector<int> hidden{32, 16};
};

class Classifier {
 public:
  virtual ~Classifier() = default;
  /// f(x) of equation 8: the higher, the likelier a match.
  virtual double score(const Features& x) const = 0;
};

/// `kind` is "perceptron", "bayes" or "network".
std::unique_ptr<Classifier> train(const std::string& kind, std::span<const Example> examples,
                                  const Training& training, Random& random);

}  // namespace riffle::zebra

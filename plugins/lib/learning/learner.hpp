// Online logistic regression, for any number of yes-or-no questions about the same items.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <riffle/random.hpp>
#include <span>
#include <vector>

#include "learning/features.hpp"

namespace riffle::learning {

inline double logistic(double score) { return 1 / (1 + std::exp(-score)); }

struct Label {
  int question;
  bool positive;
};

class Learner {
 public:
  struct Settings {
    double rate = 0.3;
    int replays = 2;  ///< steps after each item, on items drawn from the last `memory`
    int memory = 5000;
  };

  Learner() = default;
  Learner(const Settings& settings, std::size_t rows, int questions)
      : settings_(settings),
        questions_(questions),
        table_(2 * rows * questions),
        biases_(questions),
        sums_(questions) {}

  /// The log-odds of a yes, before calibration.
  double score(const Features& x, int question = 0) const {
    float words = 0;
    for (const std::uint32_t row : x.words) words += table_[start(row) + question];
    float sum = words * x.word_value();
    for (const auto [row, value] : x.numbers) sum += table_[start(row) + question] * value;
    return biases_[question] + sum;
  }

  /// The same for every question, in one pass over the rows.
  void score_all(const Features& x, std::span<double> scores) {
    std::ranges::fill(sums_, 0);
    const auto add = [&](std::uint32_t row, float value) {
      const float* weights = &table_[start(row)];
      for (std::size_t i = 0; i < questions_; ++i) sums_[i] += weights[i] * value;
    };
    const float word_value = x.word_value();
    for (const std::uint32_t row : x.words) add(row, word_value);
    for (const auto [row, value] : x.numbers) add(row, value);
    for (std::size_t i = 0; i < questions_; ++i) scores[i] = biases_[i] + sums_[i];
  }

  void learn(Features x, std::vector<Label> labels, Random& random) {
    if (std::ssize(recent_) < settings_.memory) recent_.emplace_back();
    descend(recent_[learned_++ % settings_.memory] = {std::move(x), std::move(labels)});
    for (int i = 0; i < settings_.replays; ++i) descend(recent_[random.below(recent_.size())]);
  }

 private:
  static constexpr float kFirstSquares = 0.01F;
  static constexpr float kForgetting = 0.999F;
  static constexpr double kBiasRate = 0.01;

  struct Example {
    Features x;
    std::vector<Label> labels;
  };

  /// A row has a weight for each question, and then each one's sum of squared gradients.
  std::size_t start(std::uint32_t row) const { return 2 * questions_ * row; }

  /// AdaGrad, whose sums fade so that no weight ever stops following a drift.
  void descend(const Example& example) {
    const auto rate = static_cast<float>(settings_.rate);
    const Features& x = example.x;
    for (const Label& label : example.labels) {
      const double error = logistic(score(x, label.question)) - (label.positive ? 1 : 0);
      const auto step = [&](std::uint32_t row, float value) {
        const float gradient = static_cast<float>(error) * value;
        const std::size_t weight = start(row) + label.question;
        float& squares = table_[weight + questions_];
        squares = kForgetting * squares + gradient * gradient;
        table_[weight] -= rate * gradient / std::sqrt(kFirstSquares + squares);
      };
      const float word_value = x.word_value();
      for (const std::uint32_t row : x.words) step(row, word_value);
      for (const auto [row, value] : x.numbers) step(row, value);
      biases_[label.question] -= kBiasRate * error;
    }
  }

  Settings settings_;
  std::size_t questions_ = 0;
  std::vector<float> table_;
  std::vector<double> biases_;
  std::vector<float> sums_;
  std::vector<Example> recent_;
  std::int64_t learned_ = 0;
};

}  // namespace riffle::learning

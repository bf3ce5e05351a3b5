#include "classifiers.hpp"

#include <algorithm>
#include <armadillo>
#include <cmath>
#include <common/blas_threads.hpp>
#include <common/words.hpp>
#include <numeric>

namespace riffle::zebra {
namespace {

/// Every example once an epoch, in a new order each time.
template <class Step>
void for_each_step(std::span<const Example> examples, int epochs, Random& random, Step step) {
  std::vector<std::size_t> order(examples.size());
  std::iota(order.begin(), order.end(), 0);
  for (int epoch = 0; epoch < epochs; ++epoch) {
    random.shuffle(order);
    for (const std::size_t index : order) step(examples[index]);
  }
}

/// Equation 3. The weights are averaged over the steps, which steadies the ranking.
class Perceptron : public Classifier {
 public:
  Perceptron(std::span<const Example> examples, const Training& training, Random& random)
      : weights_(training.dimensions, arma::fill::zeros) {
    arma::vec dated_updates(training.dimensions, arma::fill::zeros);
    double steps = 1;
    for_each_step(examples, training.epochs, random, [&](const Example& example) {
      const double label = example.positive ? 1 : -1;
      if (label * margin(example.x) <= 0) {
        for (const auto [index, value] : example.x) {
          weights_[index] += label * value;
          dated_updates[index] += steps * label * value;
        }
        bias_ += label * kBiasRate;
      }
      ++steps;
    });
    weights_ -= dated_updates / steps;
  }

  double score(const Features& x) const override { return margin(x); }

 private:
  /// Every example moves the bias, so at the full rate it would drown the words.
  static constexpr double kBiasRate = 0.1;

  double margin(const Features& x) const {
    double sum = bias_;
    for (const auto [index, value] : x) sum += weights_[index] * value;
    return sum;
  }

  arma::vec weights_;
  double bias_ = 0;
};

/// The logarithm of equation 6 for the positive class over that for the negative, with Laplace's
/// smoothing.
class NaiveBayes : public Classifier {
 public:
  NaiveBayes(std::span<const Example> examples, const Training& training) {
    arma::mat p(training.dimensions, 2, arma::fill::ones);
    arma::rowvec documents{2, 2};
    for (const Example& example : examples) {
      const int label = example.positive ? 1 : 0;
      ++documents[label];
      for (const Entry& entry : example.x) ++p.at(entry.index, label);
    }
    // A feature that no example has is outside the vocabulary, and says nothing.
    const arma::uvec unseen = arma::find(arma::sum(p, 1) == 2);
    p.each_row() /= documents;
    arma::vec absent = arma::log((1 - p.col(1)) / (1 - p.col(0)));
    present_ = arma::log(p.col(1) / p.col(0)) - absent;
    absent(unseen).zeros();
    present_(unseen).zeros();
    all_absent_ = std::log(documents[1] / documents[0]) + arma::accu(absent);
  }

  double score(const Features& x) const override {
    double sum = all_absent_;
    for (const Entry& entry : x) sum += present_[entry.index];
    return sum;
  }

 private:
  arma::vec present_;
  double all_absent_ = 0;
};

/// Equation 4, with one logistic output, trained by stochastic gradient descent at a falling rate.
class Network : public Classifier {
 public:
  Network(std::span<const Example> examples, const Training& training, Random& random) {
    std::vector<int> widths = training.hidden;
    widths.push_back(1);
    int inputs = training.dimensions;
    for (const int width : widths) {
      // He's initialisation; the first layer starts small, so that unseen words add little noise.
      const double bound = layers_.empty() ? 0.05 : std::sqrt(6.0 / inputs);
      Layer& layer = layers_.emplace_back(Layer{arma::fmat(width, inputs), arma::fvec(width)});
      layer.weights.imbue([&] { return static_cast<float>(random.uniform(-bound, bound)); });
      layer.bias.fill(0.1F);
      inputs = width;
    }
    const double steps = static_cast<double>(examples.size()) * training.epochs;
    double step = 0;
    for_each_step(examples, training.epochs, random, [&](const Example& example) {
      descend(example, static_cast<float>(kRate * (1 - step++ / steps)));
    });
  }

  double score(const Features& x) const override { return forward(x).back()[0]; }

 private:
  static constexpr double kRate = 0.03;

  struct Layer {  // NOLINT(bugprone-exception-escape): Armadillo's moves may allocate
    arma::fmat weights;
    arma::fvec bias;
  };

  /// Each layer's output. The last has no ReLU.
  std::vector<arma::fvec> forward(const Features& x) const {
    std::vector<arma::fvec> outputs(layers_.size());
    outputs[0] = layers_[0].bias;
    for (const auto [index, value] : x) outputs[0] += value * layers_[0].weights.unsafe_col(index);
    for (std::size_t i = 1; i < layers_.size(); ++i) {
      outputs[i - 1].clamp(0, INFINITY);
      outputs[i] = layers_[i].weights * outputs[i - 1] + layers_[i].bias;
    }
    return outputs;
  }

  void descend(const Example& example, float rate) {
    const std::vector<arma::fvec> outputs = forward(example.x);
    const float chance = 1 / (1 + std::exp(-outputs.back()[0]));
    arma::fvec step{rate * (chance - (example.positive ? 1.0F : 0.0F))};
    for (std::size_t i = layers_.size() - 1; i > 0; --i) {
      arma::fvec below = (layers_[i].weights.t() * step) % arma::sign(outputs[i - 1]);
      layers_[i].weights -= step * outputs[i - 1].t();
      layers_[i].bias -= step;
      step = std::move(below);
    }
    for (const auto [index, value] : example.x)
      layers_[0].weights.unsafe_col(index) -= value * step;
    layers_[0].bias -= step;
  }

  std::vector<Layer> layers_;
};

}  // namespace

Features hash_features(std::string_view text, int dimensions) {
  // Each word is its index h1 in the high half, so that sorting groups them, and h2 in the last
  // bit.
  std::vector<std::uint64_t> words;
  common::for_each_word(text, [&](std::string_view word) {
    const std::uint64_t hash = common::hash_word(word);
    words.push_back((((hash >> 32) * dimensions) & 0xffffffff00000000) | (hash & 0xffffffff));
  });
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());

  Features x;
  for (const std::uint64_t word : words) {
    const auto index = static_cast<std::uint32_t>(word >> 32);
    if (x.empty() || x.back().index != index) x.push_back({index, 0});
    x.back().value += (word & 1) != 0 ? 1 : -1;
  }
  float squares = 0;
  for (const Entry& entry : x) squares += entry.value * entry.value;
  for (Entry& entry : x) entry.value /= std::sqrt(std::max(squares, 1.0F));
  return x;
}

std::unique_ptr<Classifier> train(const std::string& kind, std::span<const Example> examples,
                                  const Training& training, Random& random) {
  common::use_one_blas_thread();
  if (kind == "perceptron") return std::make_unique<Perceptron>(examples, training, random);
  if (kind == "bayes") return std::make_unique<NaiveBayes>(examples, training);
  return std::make_unique<Network>(examples, training, random);
}

}  // namespace riffle::zebra

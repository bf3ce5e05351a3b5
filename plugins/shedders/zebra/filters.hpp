// Zebra's labelled documents, and the filters that it trains on them once (sections 3.5 and 4.2).
#pragma once

#include <array>
#include <chrono>
#include <riffle/shedder.hpp>
#include <utility>

#include "classifiers.hpp"
#include "search.hpp"

namespace riffle::zebra {

class Stopwatch {
 public:
  /// The seconds since it was made, or last asked.
  double lap() {
    const Clock::time_point before = std::exchange(last_, Clock::now());
    return std::chrono::duration<double>(last_ - before).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
};

inline TableColumn seconds_column(std::string name, std::string description) {
  return {std::move(name), std::move(description), "s", false, true};
}

class Filters {
 public:
  void declare(Declaration& plugin) {
    plugin.param("labels", labels_, "Labelled items needed before training (equation 11)")
        .at_least(4);
    plugin.param("positives", positives_, "The positive ones needed among them").at_least(2);
    plugin.param("negatives", negatives_, "The negative ones needed among them").at_least(2);
    plugin.param("validation", validation_, "The share held out for the curves").above(0).below(1);
    plugin.param("classifiers", kinds_, "Those to choose from")
        .one_of({"perceptron", "bayes", "network"});
    plugin.param("dimensions", training_.dimensions, "Features after hashing").within(1, 1 << 20);
    plugin.param("epochs", training_.epochs, "Passes of the perceptron and the network")
        .within(1, 1000);
    plugin.param("hidden", training_.hidden, "The widths of the network's hidden layers")
        .within(1, 512);
  }
  void check() const {
    if (kinds_.empty()) throw BadInput("name at least one classifier", "classifiers");
  }

  Features features(std::string_view text) const {
    return hash_features(text, training_.dimensions);
  }

  /// Keeps only so many of a class, or waiting for a rare one would fill the memory.
  void add(std::string_view text, bool positive) {
    const int label = positive ? 1 : 0;
    if (++seen_[label] <= std::max({kKeptOfAClass, labels_, positives_, negatives_}))
      kept_[label].push_back({features(text), positive});
  }
  /// Equation 11.
  bool can_train() const {
    return seen_[0] + seen_[1] >= labels_ && seen_[1] >= positives_ && seen_[0] >= negatives_;
  }
  std::int64_t seen(bool positive) const { return seen_[positive ? 1 : 0]; }
  double share_of_positives() const {
    return static_cast<double>(seen_[1]) / static_cast<double>(seen_[0] + seen_[1]);
  }

  void train(Window& window) {
    std::vector<Example> held_out;
    const std::vector<Example> examples = split(window.random(), held_out);
    const Table table =
        window.table({"training",
                      "Each classifier, as listed in `classifiers`",
                      {{"examples", "Items trained on", "", true},
                       {"held_out", "Items in the validation set", "", true},
                       seconds_column("training", "The time to train it"),
                       seconds_column("inference", "The time to score the validation set")}});
    const auto checked = static_cast<double>(held_out.size());
    for (const std::string& kind : kinds_) {
      Stopwatch watch;
      Trained& filter = trained_.emplace_back();
      filter.classifier = zebra::train(kind, examples, training_, window.random());
      const double training = watch.lap();
      Validation& scores = filter.validation;
      for (const Example& example : held_out) {
        (example.positive ? scores.positives : scores.negatives)
            .push_back(filter.classifier->score(example.x));
      }
      const double inference = watch.lap();
      filter.seconds = inference / checked;
      std::ranges::sort(scores.positives, std::greater());
      std::ranges::sort(scores.negatives, std::greater());
      table.add(window.first_item(),
                {static_cast<double>(examples.size()), checked, training, inference});
    }
  }

  struct Trained {
    std::unique_ptr<Classifier> classifier;
    Validation validation;
    double seconds = 0;  ///< to score one item
  };
  /// Empty during the cold start.
  const std::vector<Trained>& trained() const { return trained_; }

 private:
  /// Hands the labelled items over, with some of each class on either side.
  std::vector<Example> split(Random& random, std::vector<Example>& held_out) {
    std::vector<Example> examples;
    for (std::vector<Example>& members : std::exchange(kept_, {})) {
      random.shuffle(members);
      const auto size = static_cast<double>(members.size());
      const double held = std::clamp(std::round(validation_ * size), 1.0, size - 1);
      for (int i = 0; i < std::ssize(members); ++i)
        (i < held ? held_out : examples).push_back(std::move(members[i]));
    }
    return examples;
  }

  static constexpr std::int64_t kKeptOfAClass = 20'000;

  std::int64_t labels_ = 10'000;
  std::int64_t positives_ = 4'000;
  std::int64_t negatives_ = 4'000;
  double validation_ = 0.2;
  std::vector<std::string> kinds_{"perceptron", "bayes", "network"};
  Training training_;

  std::array<std::int64_t, 2> seen_{};
  std::array<std::vector<Example>, 2> kept_;
  std::vector<Trained> trained_;
};

}  // namespace riffle::zebra

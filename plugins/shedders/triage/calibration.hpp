// Turns the learner's scores into chances, and knows how unsure of them it is: a Bayesian logistic
// regression on four numbers, whose Gaussian posterior is carried from window to window.
//
// An item is scored before it is learned from, and is chosen by its score and length alone, so the
// choice does not bias this regression. Its form may still be wrong for the items that are shed. A
// term of their own, which only the random sample informs, takes that up.
#pragma once

#include <array>
#include <cmath>
#include <riffle/random.hpp>
#include <span>
#include <vector>

#include "learning/learner.hpp"

namespace riffle::triage {

using learning::logistic;

class Calibration {
 public:
  static constexpr int kTerms = 4;
  using Terms = std::array<double, kTerms>;

  /// `length` is the logarithm of its tokens, less the usual one.
  static Terms terms(double score, double length, bool beyond_plan) {
    return {1, score, length, beyond_plan ? 1.0 : 0.0};
  }

  double chance(const Terms& x) const { return logistic(dot(mean_, x)); }
  void observe(const Terms& x, bool positive) { pending_.push_back({x, positive}); }
  std::size_t pending() const { return pending_.size(); }

  /// For ranking. After a sudden change the slope may turn negative, but the learner soon turns
  /// too, and a ranking against it would then find nothing to learn from.
  double hopeful_chance(const Terms& x) const {
    Terms coefficients = mean_;
    coefficients[1] = std::max(coefficients[1], kLeastSlope);
    return logistic(dot(coefficients, x));
  }

  /// A new share of positives moves the intercept, and a change in what matches moves the slope.
  void begin_window() {
    for (int i = 0; i < kMovingTerms; ++i) covariance_[i][i] += shift_variance_[i];
    mean_before_ = mean_;
    covariance_before_ = covariance_;
  }
  /// Learns how far they tend to move, from how much more they did than was expected.
  void end_window() {
    for (int i = 0; i < kMovingTerms; ++i) {
      const double share = shift_variance_[i] / covariance_before_[i][i];
      const double moved = mean_[i] - mean_before_[i];
      const double surprise = moved * moved + covariance_[i][i] - covariance_before_[i][i];
      shift_variance_[i] =
          std::clamp(shift_variance_[i] + 0.2 * share * surprise, kLeastShift[i], 2.0);
    }
  }

  /// Takes the pending labels in, by Laplace's approximation.
  void update() {
    if (pending_.empty()) return;
    // The scores change as the learner learns, so old evidence fades towards the first prior.
    const double fading = 1 - std::exp(-static_cast<double>(pending_.size()) / kFadingLabels);
    for (int i = 0; i < kTerms; ++i) {
      for (int j = 0; j < kTerms; ++j)
        covariance_[i][j] += fading * ((i == j ? kPrior[i] : 0) - covariance_[i][j]);
    }
    const Matrix prior_precision = inverse(covariance_);
    const Terms prior_mean = mean_;
    for (int iteration = 0; iteration < 30; ++iteration) {
      if (newton_step(prior_mean, prior_precision) < 1e-3) break;
    }
    pending_.clear();
  }

  /// Draws from the posterior of the number of positives among these items.
  std::vector<double> draw_positives(std::span<const Terms> items, int draws,
                                     Random& random) const {
    const std::size_t stride = items.size() / kMostSummed + 1;
    const Matrix root = cholesky(covariance_);
    std::vector<double> counts;
    for (int draw = 0; draw < draws; ++draw) {
      const Terms noise{random.normal(), random.normal(), random.normal(), random.normal()};
      Terms coefficients = mean_;
      for (int i = 0; i < kTerms; ++i) coefficients[i] += dot(root[i], noise);
      double mean = 0;
      double variance = 0;
      for (std::size_t i = random.below(stride); i < items.size(); i += stride) {
        const double p = logistic(dot(coefficients, items[i]));
        mean += p * static_cast<double>(stride);
        variance += p * (1 - p) * static_cast<double>(stride);
      }
      counts.push_back(std::clamp(std::round(mean + std::sqrt(variance) * random.normal()), 0.0,
                                  static_cast<double>(items.size())));
    }
    return counts;
  }

 private:
  using Matrix = std::array<Terms, kTerms>;

  static constexpr Terms kPrior{1, 0.25, 0.1, 0.25};  ///< variances
  static constexpr int kMovingTerms = 2;
  static constexpr std::array<double, kMovingTerms> kLeastShift{0.02, 0.002};
  static constexpr double kLeastSlope = 0.2;
  static constexpr double kFadingLabels = 10'000;
  static constexpr std::size_t kMostSummed = 256;

  struct Label {
    Terms x;
    bool positive;
  };

  static double dot(const Terms& a, const Terms& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
  }

  /// Lower triangular.
  static Matrix cholesky(const Matrix& a) {
    Matrix root{};
    for (int i = 0; i < kTerms; ++i) {
      for (int j = 0; j <= i; ++j) {
        const double rest = a[i][j] - dot(root[i], root[j]);
        root[i][j] = i == j ? std::sqrt(std::max(rest, 1e-12)) : rest / root[j][j];
      }
    }
    return root;
  }

  /// Gauss-Jordan in place. A positive definite matrix needs no pivoting.
  static Matrix inverse(Matrix a) {
    for (int k = 0; k < kTerms; ++k) {
      const double pivot = std::exchange(a[k][k], 1.0);
      for (double& value : a[k]) value /= pivot;
      for (int i = 0; i < kTerms; ++i) {
        const double factor = i == k ? 0 : std::exchange(a[i][k], 0.0);
        for (int j = 0; j < kTerms; ++j) a[i][j] -= factor * a[k][j];
      }
    }
    return a;
  }

  /// Returns the step's length, which is limited so that it cannot overshoot far.
  double newton_step(const Terms& prior_mean, const Matrix& prior_precision) {
    Matrix precision = prior_precision;
    Terms gradient{};
    for (int i = 0; i < kTerms; ++i)
      gradient[i] = dot(precision[i], prior_mean) - dot(precision[i], mean_);
    for (const auto& [x, positive] : pending_) {
      const double p = chance(x);
      for (int i = 0; i < kTerms; ++i) {
        gradient[i] += ((positive ? 1 : 0) - p) * x[i];
        for (int j = 0; j < kTerms; ++j) precision[i][j] += p * (1 - p) * x[i] * x[j];
      }
    }
    covariance_ = inverse(precision);
    Terms step{};
    for (int i = 0; i < kTerms; ++i) step[i] = dot(covariance_[i], gradient);
    const double length = std::sqrt(dot(step, step));
    for (int i = 0; i < kTerms; ++i) mean_[i] += step[i] / std::max(2 * length, 1.0);
    return length;
  }

  Terms mean_{0, 1, 0, 0};
  Matrix covariance_{{{kPrior[0]}, {0, kPrior[1]}, {0, 0, kPrior[2]}, {0, 0, 0, kPrior[3]}}};
  std::array<double, kMovingTerms> shift_variance_{1, 0.01};
  Terms mean_before_{};
  Matrix covariance_before_{};
  std::vector<Label> pending_;
};

}  // namespace riffle::triage

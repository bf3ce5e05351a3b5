// Corrects a query's forecast by how its own answers turned out: a logistic regression on the
// forecast's log-odds, tracked by a Kalman filter. It takes up what the filters have in common.
#pragma once

#include <algorithm>
#include <cmath>

#include "learning/learner.hpp"

namespace riffle::learned {

class Calibration {
 public:
  static double log_odds(double chance) {
    const double bounded = std::clamp(chance, 1e-9, 1 - 1e-9);
    return std::log(bounded / (1 - bounded));
  }

  double chance(double score) const { return learning::logistic(shift_ + slope_ * score); }

  void observe(double score, bool matched) {
    shift_variance_ = std::min(shift_variance_ + kShiftDrift, kShiftPrior);
    slope_variance_ = std::min(slope_variance_ + kSlopeDrift, kSlopePrior);
    const double forecast = chance(score);
    const double error = (matched ? 1 : 0) - forecast;
    // A surprise counts as a whole observation, or else it would throw the line far off.
    const double weight = std::max(forecast * (1 - forecast), error * error / 4);
    const double to_shift = shift_variance_ + covariance_ * score;
    const double to_slope = covariance_ + slope_variance_ * score;
    const double damping = 1 / (1 + weight * (to_shift + to_slope * score));
    shift_ += damping * to_shift * error;
    // After a sudden change the slope may turn negative, but the learner soon turns too.
    slope_ = std::max(slope_ + damping * to_slope * error, kLeastSlope);
    shift_variance_ -= damping * weight * to_shift * to_shift;
    slope_variance_ -= damping * weight * to_slope * to_slope;
    covariance_ -= damping * weight * to_shift * to_slope;
  }

 private:
  // Variances: at the start, and added by each answer.
  static constexpr double kShiftPrior = 1;
  static constexpr double kSlopePrior = 0.1;
  static constexpr double kShiftDrift = 1e-4;
  static constexpr double kSlopeDrift = 1e-5;
  static constexpr double kLeastSlope = 0.2;

  double shift_ = 0;
  double slope_ = 1;
  double shift_variance_ = kShiftPrior;
  double slope_variance_ = kSlopePrior;
  double covariance_ = 0;
};

}  // namespace riffle::learned

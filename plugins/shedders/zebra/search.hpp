// Zebra's accuracy-reduction curves (section 3.5) and its two searches (algorithms 1 and 2).
// "Accuracy" is the paper's word for recall.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

namespace riffle::zebra {

/// At each accuracy a = i / steps: the threshold that keeps it, and the share that is dropped.
struct Curve {
  std::vector<double> threshold;  ///< an item passes at or above it
  std::vector<double> reduction;  ///< never rises with i

  int steps() const { return static_cast<int>(reduction.size()) - 1; }
};

/// A classifier's scores on the validation set, each class in descending order.
struct Validation {
  std::vector<double> positives;
  std::vector<double> negatives;

  /// Equations 9 and 10, with the classes weighted so that `share` of the set is positive.
  Curve curve(double share, int steps) const {
    const auto passing = [](const std::vector<double>& scores, double threshold) {
      const auto stop = std::ranges::upper_bound(scores, threshold, std::greater());
      return static_cast<double>(stop - scores.begin()) / static_cast<double>(scores.size());
    };
    Curve curve;
    for (int i = 0; i <= steps; ++i) {
      const std::size_t kept = (i * positives.size() + steps - 1) / steps;
      const double threshold = kept == 0 ? INFINITY : positives[kept - 1];
      curve.threshold.push_back(threshold);
      curve.reduction.push_back(1 - share * passing(positives, threshold) -
                                (1 - share) * passing(negatives, threshold));
    }
    return curve;
  }
};

struct Budget {
  double items = 0;                 ///< Batch
  double time = 0;                  ///< t_bound - t_extra
  double udf_time = 0;              ///< t_udf
  std::vector<double> filter_time;  ///< t_filter of each classifier
};

struct Plan {
  int classifier = 0;
  int accuracy_step = 0;
  double sample_rate = 0;
  double accuracy = 0;  ///< of the whole pipeline (equation 2)
};

/// Algorithm 1: every accuracy, sample rate and classifier.
inline Plan exhaustive_search(std::span<const Curve> curves, const Budget& budget) {
  const int steps = curves[0].steps();
  Plan best;
  for (int a = 0; a <= steps; ++a) {
    for (int j = 0; j <= steps; ++j) {
      const double s = static_cast<double>(j) / steps;
      for (int m = 0; m < std::ssize(curves); ++m) {
        const double accuracy = s * a / steps;
        const double filtered = s * budget.items;
        const double evaluated = (1 - curves[m].reduction[a]) * filtered;
        const double time = evaluated * budget.udf_time + filtered * budget.filter_time[m];
        if (time <= budget.time && best.accuracy <= accuracy) best = {m, a, s, accuracy};
      }
    }
  }
  return best;
}

/// Algorithm 2: the time fixes the reduction that each sample rate needs, and a binary search
/// finds the accuracy. As published it leaves the classifier's time out.
inline Plan advanced_search(std::span<const Curve> curves, const Budget& budget,
                            double lower_bound) {
  const int steps = curves[0].steps();
  const double needed = 1 - budget.time / budget.udf_time / budget.items;  // line 4
  Plan best;
  for (int m = 0; m < std::ssize(curves); ++m) {
    const std::vector<double>& reduction = curves[m].reduction;
    for (int j = std::max(1, static_cast<int>(std::ceil(lower_bound * steps - 1e-9))); j <= steps;
         ++j) {
      const double s = static_cast<double>(j) / steps;
      const double r = (s + needed - 1) / s;  // equation 15
      const auto stop = std::ranges::upper_bound(reduction, r, std::greater());
      const int a = static_cast<int>(stop - reduction.begin()) - 1;
      const double accuracy = s * a / steps;
      if (a >= 0 && best.accuracy <= accuracy) best = {m, a, s, accuracy};
    }
  }
  return best;
}

}  // namespace riffle::zebra

// A filter's selectivity if it has not changed. A starting selectivity may be exact, rough or
// wrong, so there is a beta posterior for each degree of trust. All the filters together show how
// common each degree is.
#pragma once

#include <algorithm>
#include <array>

namespace riffle::change_odds {

constexpr int kDegrees = 4;
using ByTrust = std::array<double, kDegrees>;

/// The observations that a starting selectivity counts for. With 0, the prior is Jeffreys'.
constexpr ByTrust kWorth{0, 30, 300, 100'000};

class Baseline {
 public:
  /// With no starting selectivity.
  Baseline() = default;
  Baseline(double start, double most_worth) : start_(start), most_worth_(most_worth) {}

  /// Returns the selectivity as it stood before this outcome, which counts for `weight` independent
  /// ones. `votes` sums the filters' posteriors over the degrees, and serves as each one's prior.
  double observe(bool passed, double weight, ByTrust& votes) {
    const double before = most_worth_ > 0 ? weigh_degrees(passed, weight, votes) : mean(0);
    passes_ += passed ? weight : 0;
    observations_ += weight;
    return before;
  }

 private:
  static constexpr double kLeastLikelihood = 1e-30;  ///< keeps clear of slow subnormal numbers

  double mean(double worth) const {
    return (passes_ + worth * start_ + 0.5) / (observations_ + worth + 1);
  }

  double weigh_degrees(bool passed, double weight, ByTrust& votes) {
    ByTrust means;
    ByTrust posterior;
    double total = 0;
    double moment = 0;
    for (int i = 0; i < kDegrees; ++i) {
      means[i] = mean(std::min(kWorth[i], most_worth_));
      posterior[i] = likelihood_[i] * (votes[i] - vote_[i] + 1);
      total += posterior[i];
      moment += posterior[i] * means[i];
    }
    const double selectivity = moment / total;
    const double gain = weight / (passed ? selectivity : selectivity - 1);
    for (int i = 0; i < kDegrees; ++i) {
      // Bayes' rule when the weight is 1: the outcome's chance under this degree, over its mean.
      likelihood_[i] =
          std::max(likelihood_[i] * (1 + gain * (means[i] - selectivity)), kLeastLikelihood);
      const double vote = posterior[i] / total;
      votes[i] += vote - vote_[i];
      vote_[i] = vote;
    }
    return selectivity;
  }

  double start_ = 0;
  double most_worth_ = 0;
  double passes_ = 0;
  double observations_ = 0;
  ByTrust likelihood_{1, 1, 1, 1};
  ByTrust vote_{};
};

}  // namespace riffle::change_odds

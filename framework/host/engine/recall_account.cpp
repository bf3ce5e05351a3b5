#include "engine/recall_account.hpp"

#include <algorithm>
#include <cmath>

namespace riffle::host {
namespace {

constexpr double kHighestRate = 0.75;
constexpr double kCaution = 1.25;
constexpr double kLowestChance = 0.02;
/// A rate this near to its limit would charge next to infinity.
constexpr double kMargin = 0.99;

double rate(int index) { return kHighestRate / static_cast<double>(1 << index); }

}  // namespace

RecallAccount::RecallAccount(const PromiseSettings& promise)
    : misses_per_match_((1 - promise.recall) / promise.recall),
      evidence_(std::log(kRates / (1 - promise.confidence))) {
  revise();
}

void RecallAccount::add_match(double chance) {
  for (int index = first_rate_; chance < 1 && index < kRates; ++index)
    charges_[index] += std::log(chance / (1 - (1 - chance) * std::exp(rate(index)))) / rate(index);
  ++found_;
  revise();
}

double RecallAccount::allowed() const {
  return found_ > 0 ? std::floor(misses_per_match_ * static_cast<double>(found_)) : 0;
}

void RecallAccount::revise() {
  // A low chance makes the bound loose, which only a large allowance can afford.
  const double limit =
      std::max(kCaution * std::sqrt(evidence_ / allowed()), -std::log1p(-kLowestChance));
  least_chance_ = -std::expm1(-limit);
  while (rate(first_rate_) > kMargin * limit) ++first_rate_;

  // The bound is where the sum of exp(rate (misses - charges)) reaches exp(evidence). The sum's
  // logarithm is convex, so Newton's steps stay above that point if they start above it.
  bound_ = INFINITY;
  for (int index = first_rate_; index < kRates; ++index)
    bound_ = std::min(bound_, charges_[index] + evidence_ / rate(index));
  for (int step = 0; step < 4; ++step) {
    double sum = 0;
    double slope = 0;
    for (int index = first_rate_; index < kRates; ++index) {
      const double term = std::exp(rate(index) * (bound_ - charges_[index]));
      sum += term;
      slope += rate(index) * term;
    }
    bound_ -= (std::log(sum) - evidence_) * sum / slope;
  }
}

double RecallAccount::guaranteed_recall(std::int64_t skips) const {
  const double missed = std::min({std::ceil(bound_) - 1, allowed(), static_cast<double>(skips)});
  const auto found = static_cast<double>(found_);
  return missed > 0 ? found / (found + missed) : 1;
}

double RecallAccount::matches_needed() const {
  return std::ceil(std::floor(bound_) / misses_per_match_);
}

}  // namespace riffle::host

// A posterior over one selectivity that may jump at any item, on a grid. It is held in two parts,
// "unchanged since the last report" and "changed", so that it can say how sure it is of a change.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace riffle::tracker {

constexpr int kPoints = 32;
using Grid = std::array<float, kPoints>;

/// The selectivities on the grid: closer together near 0 and 1, where small differences matter.
inline const Grid kSelectivities = [] {
  Grid points{};
  for (int i = 0; i < kPoints; ++i) {
    const double sine = std::sin((i + 0.5) / kPoints * std::numbers::pi / 2);
    points[i] = static_cast<float>(sine * sine);
  }
  return points;
}();

/// In four lanes, which the compiler may vectorise without changing the result.
template <class Term>
float sum_over_grid(Term term) {
  std::array<float, 4> lanes{};
  for (int i = 0; i < kPoints; i += 4) {
    for (int lane = 0; lane < 4; ++lane) lanes[lane] += term(i + lane);
  }
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

inline Grid blend(const Grid& from, const Grid& to, double share) {
  Grid mixed{};
  for (int i = 0; i < kPoints; ++i) mixed[i] = std::lerp(from[i], to[i], static_cast<float>(share));
  return mixed;
}

/// Of one less the selectivity.
inline Grid mirrored(Grid mass) {
  std::ranges::reverse(mass);
  return mass;
}

/// The posterior after so many observations with that mean. Equal mass on each point is Jeffreys'
/// prior.
inline Grid as_if_observed(double mean, double count) {
  const auto log_likelihood = [&](double s) {
    return count * (mean * std::log(s) + (1 - mean) * std::log(1 - s));
  };
  const double peak =
      log_likelihood(std::clamp<double>(mean, kSelectivities.front(), kSelectivities.back()));
  Grid mass{};
  for (int i = 0; i < kPoints; ++i) {
    mass[i] =
        static_cast<float>(std::exp(std::max(log_likelihood(kSelectivities[i]) - peak, -40.0)));
  }
  const float total = sum_over_grid([&](int i) { return mass[i]; });
  for (float& value : mass) value /= total;
  return mass;
}

class Belief {
 public:
  Belief() = default;
  Belief(const Grid& mass, std::int64_t now) : unchanged_(mass), aged_to_(now), steady_at_(now) {}

  float mass(int point) const { return unchanged_[point] + changed_[point]; }
  /// As of the last summarise().
  double mean() const { return mean_; }
  /// The hopeful value at a caution of 0, the mean at 1, and so on beyond either.
  double reading(double caution) const {
    if (caution < 0) return hopeful_ * hopeful_ / (hopeful_ - caution * (mean_ - hopeful_));
    return 1 - (1 - hopeful_) * (1 - mean_) / (1 - mean_ + caution * (mean_ - hopeful_));
  }
  double variance() const {
    return sum_over_grid(
        [&](int i) { return mass(i) * (kSelectivities[i] - mean_) * (kSelectivities[i] - mean_); });
  }
  /// The last item at which it was seen and probably unchanged.
  std::int64_t steady_at() const { return steady_at_; }

  /// With that chance, the selectivity has just been drawn afresh from `fresh`.
  void disturb(double chance, const Grid& fresh) {
    const auto moved = static_cast<float>(chance);
    const Grid drawn = fresh;  // A copy cannot overlap, so the loop vectorises.
    for (int i = 0; i < kPoints; ++i) {
      unchanged_[i] = unchanged_[i] * (1 - moved) + kFloor;
      changed_[i] = changed_[i] * (1 - moved) + moved * drawn[i];
    }
  }

  void age(std::int64_t now, double hazard, const Grid& fresh) {
    const double exposure = hazard * static_cast<double>(now - aged_to_);
    aged_to_ = now;
    disturb(exposure / (1 + exposure), fresh);
  }

  /// An outcome whose chance of true was offset + slope * selectivity.
  void observe(bool passed, double offset, double slope) {
    const auto base = static_cast<float>(passed ? offset : 1 - offset);
    const auto rise = static_cast<float>(passed ? slope : -slope);
    Grid likelihood = kSelectivities;
    for (float& value : likelihood) value = std::max(base + rise * value, 1e-4F);
    const float scale = 1 / sum_over_grid([&](int i) { return mass(i) * likelihood[i]; });
    for (int i = 0; i < kPoints; ++i) {
      unchanged_[i] *= likelihood[i] * scale;
      changed_[i] *= likelihood[i] * scale;
    }
    if (sum_over_grid([&](int i) { return changed_[i]; }) < 0.5F) steady_at_ = aged_to_;
  }

  /// The hopeful reading is an expectile: the value at which the chance of a lower selectivity,
  /// counted 1 + `optimism` times because it would pay off again and again, balances a higher one.
  void summarise(double optimism) {
    mean_ = sum_over_grid([&](int i) { return mass(i) * kSelectivities[i]; });
    float moment = mean_;
    float weight = 1;
    for (int i = 0; i < kPoints && kSelectivities[i] * weight < moment; ++i) {
      const float extra = static_cast<float>(optimism) * mass(i);
      moment += extra * kSelectivities[i];
      weight += extra;
    }
    hopeful_ = moment / weight;
  }

  /// The selectivity if it has not changed.
  double former() const {
    return sum_over_grid([&](int i) { return unchanged_[i] * kSelectivities[i]; }) /
           sum_over_grid([&](int i) { return unchanged_[i]; });
  }
  double chance_of_any_change() const {
    return sum_over_grid([&](int i) { return changed_[i]; });
  }
  double chance_of_change(double least) const {
    const double from = former();
    return sum_over_grid(
        [&](int i) { return std::abs(kSelectivities[i] - from) > least ? changed_[i] : 0; });
  }
  /// Later changes are measured from what it believes now.
  void accept_change() {
    for (int i = 0; i < kPoints; ++i) unchanged_[i] = mass(i);
    changed_ = {};
    steady_at_ = aged_to_;
  }

 private:
  static constexpr float kFloor = 1e-20F;  ///< keeps clear of subnormal numbers, which are slow

  Grid unchanged_{};
  Grid changed_{};
  float mean_ = 0;
  float hopeful_ = 0;
  std::int64_t aged_to_ = 0;
  std::int64_t steady_at_ = 0;
};

}  // namespace riffle::tracker

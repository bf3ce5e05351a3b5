// The order vectors of FilAda's section 4.1: for each filter, its place in an item's evaluations.
#pragma once

#include <cmath>
#include <numeric>
#include <riffle/run.hpp>
#include <span>
#include <vector>

namespace riffle::common {

/// Stored sparsely, as the filters in the order evaluated: filters[i] has the place i + 1, and
/// every other filter 0.
struct OrderVector {
  std::vector<int> filters;

  /// Of the current item. Probes are no part of the order.
  static OrderVector of(const Run& run) {
    OrderVector order;
    order.filters.reserve(run.evaluations().size());
    for (const Evaluation evaluation : run.evaluations()) {
      if (evaluation.purpose == Purpose::Answer) order.filters.push_back(evaluation.filter);
    }
    return order;
  }

  /// Calls visit(filter, place) for each entry that is not 0.
  template <class Visit>
  void each(Visit visit) const {
    double place = 0;
    for (const int filter : filters) visit(filter, ++place);
  }
  double dot(std::span<const double> dense) const {
    double sum = 0;
    each([&](int filter, double place) { sum += place * dense[filter]; });
    return sum;
  }
  double norm() const {
    const auto n = static_cast<double>(filters.size());
    return std::sqrt(n * (n + 1) * (2 * n + 1) / 6);
  }
  bool operator==(const OrderVector&) const = default;
};

/// The mean of some order vectors, at least one, with an entry for each filter.
template <class Orders>
std::vector<double> mean_order(const Orders& orders, int filter_count) {
  std::vector<double> mean(filter_count);
  for (const OrderVector& order : orders) {
    order.each([&](int filter, double place) { mean[filter] += place; });
  }
  for (double& entry : mean) entry /= static_cast<double>(std::size(orders));
  return mean;
}

inline double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

inline double norm(std::span<const double> vector) { return std::sqrt(dot(vector, vector)); }

/// Equation 3, from two vectors' dot product and norms. A zero vector is at 0 from another, and at
/// 1 from everything else.
inline double cosine_distance(double product, double norm_a, double norm_b) {
  if (norm_a == 0 || norm_b == 0) return norm_a == norm_b ? 0 : 1;
  const double distance = 1 - std::abs(product) / (norm_a * norm_b);
  constexpr double kRounding = 1e-12;  // equal vectors must not alarm at any threshold
  return distance < kRounding ? 0 : distance;
}

inline double cosine_distance(std::span<const double> a, std::span<const double> b) {
  return cosine_distance(dot(a, b), norm(a), norm(b));
}

}  // namespace riffle::common

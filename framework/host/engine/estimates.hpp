// The selectivities and costs that strategies plan with.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/problem.hpp"

namespace riffle::host {

/// Each cost is the stated one, or else the mean of what was paid, until it is set.
class CostEstimates {
 public:
  /// For what was never run and has no stated cost: low enough to be tried, and safe to divide by.
  static constexpr double kUntried = 1e-9;

  void add(const Chargeable& spec) {
    // An item's share of a call's overhead depends on how full the batches turn out to be.
    const double overhead = spec.calls ? spec.calls->overhead / spec.calls->most_items() : 0;
    const bool stated = spec.stated_cost && overhead == 0;
    values_.push_back(spec.stated_cost.value_or(kUntried) + overhead);
    stated_.push_back(stated ? 1 : 0);
    paid_.push_back({0, 0, !stated});
  }
  /// Returns whether the estimate moved.
  bool observe(int index, double cost) {
    Paid& paid = paid_[index];
    paid.total += cost;
    ++paid.count;
    if (paid.followed) values_[index] = mean_paid(index);
    return paid.followed;
  }
  void set(int index, double cost) {
    values_[index] = cost;
    paid_[index].followed = false;
  }

  const std::vector<double>& values() const { return values_; }
  const std::vector<std::uint8_t>& stated() const { return stated_; }
  /// Zero if it never ran.
  double mean_paid(int index) const {
    return paid_[index].count > 0 ? paid_[index].total / static_cast<double>(paid_[index].count)
                                  : 0;
  }

 private:
  struct Paid {
    double total;
    std::int64_t count;
    bool followed;
  };

  std::vector<double> values_;
  std::vector<std::uint8_t> stated_;
  std::vector<Paid> paid_;
};

struct Estimates {
  explicit Estimates(const Problem& problem) {
    for (const Chargeable& feature : problem.features) feature_cost.add(feature);
    for (const Filter& filter : problem.filters) {
      own_cost.add(filter);
      selectivity.push_back(filter.selectivity);
      source.push_back(filter.selectivity_source);
    }
  }

  std::vector<double> selectivity;
  std::vector<std::uint8_t> source;
  CostEstimates own_cost;
  CostEstimates feature_cost;
};

}  // namespace riffle::host

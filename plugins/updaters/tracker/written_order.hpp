// What the written order says. A user who knows the filters writes the best ones first, so those
// written late are doubted, for as long as the filters that did run bear the order out.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <riffle/run.hpp>
#include <vector>

namespace riffle::tracker {

/// The logarithm of a filter's chance of deciding for each unit of cost.
struct Merit {
  double value = 0;
  double variance = std::numeric_limits<double>::infinity();
};

class WrittenOrder {
 public:
  explicit WrittenOrder(const Run& run)
      : place_(run.filter_count(), run.filter_count()),
        lateness_(run.filter_count()),
        merits_(run.filter_count()) {
    for (int query = 0; query < run.query_count(); ++query) {
      const std::span<const int> filters = run.filters_of(query);
      for (int place = 0; const int filter : filters) {
        place_[filter] = std::min(place_[filter], place);
        // A guard comes first whatever its merit.
        if (place > 0 && run.guards_of(filter).empty())
          pairs_.emplace_back(filters[(place - 1) / 2], filter);
        ++place;
      }
    }
    std::ranges::sort(pairs_);
    pairs_.erase(std::ranges::unique(pairs_).begin(), pairs_.end());
    // About one pair for each filter says all that can be known.
    const std::size_t stride = 1 + pairs_.size() / (2 * place_.size());
    for (std::size_t kept = 0; kept * stride < pairs_.size(); ++kept)
      pairs_[kept] = pairs_[kept * stride];
    pairs_.resize((pairs_.size() + stride - 1) / stride);
    for (int filter = 0; filter < run.filter_count(); ++filter)
      lateness_[filter] = kDoubtOfLate * std::log1p(place_[filter]) - kHopeOfFirst;
  }

  /// The earliest at which a query has it, from 0.
  int place(int filter) const { return place_[filter]; }
  /// That the order was chosen with knowledge, against its being arbitrary.
  double odds() const { return odds_; }
  /// How much of a filter's hope to take back: 1 leaves the mean, and more goes below it.
  double caution(int filter) const { return trust_ * lateness_[filter]; }

  template <class MeritOf>
  void revise(MeritOf merit_of) {
    for (int filter = 0; filter < std::ssize(merits_); ++filter) merits_[filter] = merit_of(filter);
    double evidence = 0;
    for (const auto& [earlier, later] : pairs_) {
      const double variance = merits_[earlier].variance + merits_[later].variance;
      if (std::isinf(variance)) continue;
      const double lead = (merits_[earlier].value - merits_[later].value) / std::sqrt(2 * variance);
      evidence += std::log1p(kCare * std::erf(lead));
    }
    odds_ = std::exp(std::min(evidence, kMostEvidence));
    trust_ = odds_ / (kOddsAgainst + odds_);
  }

 private:
  static constexpr double kHopeOfFirst = 1.5;  ///< so that a run of bad luck does not bury it
  static constexpr double kDoubtOfLate = 2;    ///< for each e-fold of the place
  static constexpr double kCare = 0.85;        ///< the share of pairs that a careful user orders
  static constexpr double kMostEvidence = 4;
  static constexpr double kOddsAgainst = 4;  ///< before any evidence

  std::vector<int> place_;
  std::vector<double> lateness_;
  std::vector<std::pair<int, int>> pairs_;  ///< of filters that a query has in this order
  std::vector<Merit> merits_;
  double odds_ = 1;
  double trust_ = 0;
};

}  // namespace riffle::tracker

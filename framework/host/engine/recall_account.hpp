// The bound behind a promise: how many matches can have been missed, given those that were found.
// docs/promise.md has the proof.
#pragma once

#include <array>
#include <cstdint>

#include "experiment/promise_settings.hpp"

namespace riffle::host {

class RecallAccount {
 public:
  explicit RecallAccount(const PromiseSettings& promise);

  /// A match whose query was answered with this chance, which is at least least_chance().
  void add_match(double chance);

  std::int64_t found() const { return found_; }
  /// It never rises.
  double least_chance() const { return least_chance_; }
  /// With the promised confidence the misses are fewer than this, at every item at once.
  double bound() const { return bound_; }
  double slack() const { return allowed() + 1 - bound_; }
  /// Whether the promise would hold even if the next query to be skipped were a match.
  bool bears_a_skip() const { return slack() >= 0; }
  /// The least recall that the confidence allows, after so many skips.
  double guaranteed_recall(std::int64_t skips) const;
  /// Of an account that has found nothing: about how many matches must come before a skip.
  double matches_needed() const;

 private:
  static constexpr int kRates = 9;

  double allowed() const;
  void revise();

  double misses_per_match_;
  double evidence_;  ///< ln(kRates / (1 - confidence))
  std::int64_t found_ = 0;
  std::array<double, kRates> charges_{};
  int first_rate_ = 0;  ///< those before it are too high for the least chance
  double least_chance_ = 1;
  double bound_ = 0;
};

}  // namespace riffle::host

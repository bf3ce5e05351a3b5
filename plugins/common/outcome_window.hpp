// Each filter's true and false outcomes over the last items, whoever paid for them.
//
//   void declare(Declaration& plugin) override { window_.declare(plugin); }  // optional
//   void start(Run& run) override { window_.start(run); }
//   void item_ends(Run& run) override {
//     window_.push(run);
//     for (const int filter : window_.touched()) run.test(window_.rate(filter), 0.9, filter);
//   }
#pragma once

#include <algorithm>
#include <bit>
#include <common/proportion.hpp>
#include <common/window_length.hpp>
#include <cstdint>
#include <riffle/run.hpp>
#include <span>
#include <vector>

namespace riffle::common {

class OutcomeWindow {
 public:
  /// Gives the plugin a `window` parameter. Without it the window is the experiment's.
  void declare(Declaration& plugin) { parameter_.declare(plugin); }

  void start(const Run& run) {
    length_ = parameter_.in(run);
    counts_.assign(run.filter_count(), {});
    counted_from_.assign(run.filter_count(), 0);
    touched_bits_.assign(run.filter_count() / kWordBits + 1, 0);
  }

  /// Adds the current item and drops the oldest. Call it once in item_ends. Errors are left out.
  void push(const Run& run) {
    std::ranges::fill(touched_bits_, 0);
    if (!full()) ring_.emplace_back();
    std::vector<Observation>& slot = ring_[pushed_ % length_];
    for (const auto [filter, passed] : slot) {
      if (pushed_ - length_ < counted_from_[filter]) continue;
      counts_[filter].remove(passed);
      touch(filter);
    }
    slot.clear();
    for (const Evaluation evaluation : run.evaluations()) {
      if (!evaluation.observed()) continue;
      slot.push_back({evaluation.filter, evaluation.passed()});
      counts_[evaluation.filter].add(evaluation.passed());
      touch(evaluation.filter);
    }
    ++pushed_;
  }

  /// Discards what the window holds of one filter, for example after a change.
  void forget(int filter) {
    counts_[filter] = {};
    counted_from_[filter] = pushed_;
  }

  std::int64_t length() const { return length_; }
  bool full() const { return pushed_ >= length_; }
  const Proportion& counts(int filter) const { return counts_[filter]; }
  std::int64_t observations(int filter) const { return counts_[filter].observations; }
  /// The share of true outcomes; NaN without an observation.
  double rate(int filter) const { return counts_[filter].rate(); }

  /// The filters that gained or lost an observation in the last push, ascending. A test of any
  /// other filter would only repeat its last result.
  std::span<const int> touched() {
    touched_.clear();
    for (int word = 0; word < std::ssize(touched_bits_); ++word) {
      for (std::uint64_t bits = touched_bits_[word]; bits != 0; bits &= bits - 1)
        touched_.push_back(word * kWordBits + std::countr_zero(bits));
    }
    return touched_;
  }

 private:
  static constexpr int kWordBits = 64;

  void touch(int filter) {
    touched_bits_[filter / kWordBits] |= std::uint64_t{1} << filter % kWordBits;
  }

  struct Observation {
    int filter;
    bool passed;
  };

  WindowLength parameter_;
  std::int64_t length_ = 0;
  std::int64_t pushed_ = 0;
  std::vector<std::vector<Observation>> ring_;
  std::vector<Proportion> counts_;
  std::vector<std::int64_t> counted_from_;
  std::vector<std::uint64_t> touched_bits_;  ///< read in order, these need no sorting
  std::vector<int> touched_;
};

}  // namespace riffle::common

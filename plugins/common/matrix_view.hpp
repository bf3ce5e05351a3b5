// A-Greedy's profile window, the matrix view over it, and the correction of violations.
#pragma once

#include <algorithm>
#include <common/profile.hpp>
#include <deque>
#include <optional>
#include <vector>

namespace riffle::common {

/// Serves one pipeline, whose order only restore_invariant may change.
class MatrixView {
 public:
  MatrixView(int filters, int window)
      : capacity_(window), rows_(filters, std::vector<int>(filters)) {}

  const std::deque<ProfileTuple>& window() const { return window_; }
  /// V: the tuples that pass every filter before `position`, and that `member` drops. Columns are
  /// members where the slides have positions, so a swap of filters moves no column.
  int drops(int position, int member) const { return rows_[position][member]; }

  void add(const Pipeline& pipeline, ProfileTuple tuple) {
    count(pipeline, tuple, +1);
    window_.push_back(std::move(tuple));
    if (std::ssize(window_) <= capacity_) return;
    count(pipeline, window_.front(), -1);
    window_.pop_front();
  }

  /// Corrects every violation, given cost(member, position), and returns the first.
  template <class Cost>
  std::optional<Violation> restore_invariant(Pipeline& pipeline, double alpha, Cost cost) {
    const auto rate = [&](int member, int position) {
      return drop_rate(drops(position, member), cost(member, position));
    };
    const std::optional<Violation> first = first_violation(pipeline, 0, alpha, rate);
    for (std::optional<Violation> found = first; found;) {
      // The rows after `last` keep the same set of filters before them, and so their counts.
      int last = found->position;
      for (int row = found->position; row <= last; ++row) {
        rebuild(pipeline, row);
        const int best = pipeline.best_for(row, rate);
        pipeline.swap(row, best);
        last = std::max(last, best);
      }
      found = first_violation(pipeline, last + 1, alpha, rate);
    }
    return first;
  }

 private:
  void count(const Pipeline& pipeline, const ProfileTuple& tuple, int step) {
    const int last_row = dropped_at(pipeline, tuple);
    for (int member = 0; member < pipeline.size(); ++member) {
      if (!tuple[member]) continue;
      for (int row = 0; row <= last_row; ++row) rows_[row][member] += step;
    }
  }

  void rebuild(const Pipeline& pipeline, int row) {
    std::ranges::fill(rows_[row], 0);
    for (const ProfileTuple& tuple : window_) {
      if (dropped_at(pipeline, tuple) < row) continue;
      for (int member = 0; member < pipeline.size(); ++member) {
        rows_[row][member] += tuple[member] ? 1 : 0;
      }
    }
  }

  int capacity_;
  std::deque<ProfileTuple> window_;
  std::vector<std::vector<int>> rows_;
};

}  // namespace riffle::common

// How far outcomes repeat: P(true) = s + pull * (last - s). In such a chain a share (1 - pull) / 2
// of the streaks have length 1, whatever s is, so a change of s cannot pass for repetition.
#pragma once

#include <algorithm>

namespace riffle::change_odds {

/// The recent streaks of equal outcomes, of one filter or of all.
class Streaks {
 public:
  void add(bool single, double memory) {
    count_ += 1 - count_ / memory;
    singles_ += (single ? 1 : 0) - singles_ / memory;
  }

  /// It starts at 1/2, so that the first long streak of a stream is not taken for a change.
  double pull() const { return std::max(1 - 2 * (singles_ + 1) / (count_ + 4), 0.0); }

  /// The same, or `expected` while that is within their noise.
  double pull_unless(double expected) const {
    const double gap = pull() - expected;
    return gap * gap * count_ > kSignificance * (1 - expected * expected) ? pull() : expected;
  }

 private:
  static constexpr double kSignificance = 9;  ///< the least z, squared, that counts

  double count_ = 0;
  double singles_ = 0;
};

class Repeats {
 public:
  bool last() const { return last_; }
  /// That of all the filters, unless this one's differs.
  double pull(const Streaks& of_all) const {
    return length_ == 0 ? 0 : own_.pull_unless(of_all.pull());
  }

  void observe(bool passed, Streaks& of_all) {
    if (length_ > 0 && passed != last_) {
      own_.add(length_ == 1, kOwnMemory);
      of_all.add(length_ == 1, kPooledMemory);
      length_ = 0;
    }
    last_ = passed;
    length_ = std::min(length_ + 1, 2);
  }

 private:
  // In streaks.
  static constexpr double kOwnMemory = 1000;
  static constexpr double kPooledMemory = 10'000;

  Streaks own_;
  int length_ = 0;  ///< of the current streak, counted up to 2
  bool last_ = false;
};

}  // namespace riffle::change_odds

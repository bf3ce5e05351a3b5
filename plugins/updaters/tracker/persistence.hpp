// How far a filter's last outcome predicts its next: P(true) = s + pull * (last - s). The pull is
// regressed for each situation over all filters, then corrected for each filter. Both stay at zero
// until the stream shows otherwise.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace riffle::tracker {

/// A least-squares slope through the origin that forgets, and is shrunk to zero within its noise.
class Slope {
 public:
  double value() const { return value_; }

  void add(double x, double y, double memory) {
    const double keep = 1 - 1 / memory;
    xy_ = keep * xy_ + x * y;
    xx_ = keep * xx_ + x * x;
    noise_ = keep * keep * noise_ + x * y * x * y;
    const double doubt = kSignificance * noise_;
    value_ = xy_ * xy_ > doubt ? (xy_ - doubt / xy_) / (xx_ + 1) : 0;
  }

 private:
  static constexpr double kSignificance = 6;  ///< the least z, squared, that counts

  double value_ = 0;
  double xy_ = 0;
  double xx_ = 0;
  double noise_ = 0;
};

/// What a linked filter did earlier in this item.
enum class Cue : std::uint8_t { None, Repeated, Flipped };

class Persistence {
 public:
  explicit Persistence(int filters) : histories_(filters), own_(filters) {}

  bool last(int filter) const { return histories_[filter].last; }

  double pull(int filter, std::int64_t item, Cue cue) const {
    const History& history = histories_[filter];
    if (history.streak == 0) return 0;
    const int gap = gap_class(history, item);
    const double pull = pooled_[situation(history, gap, cue)].value() +
                        (cue == Cue::None ? own_[filter][gap].value() : 0);
    return std::clamp(pull, -1.0, kMostPull);
  }

  /// The usual pull on the next item, of a filter that has not passed for a few.
  double staying() const {
    return std::clamp(pooled_[situation({.streak = 2}, 0, Cue::None)].value(), 0.0, kMostPull);
  }

  void observe(int filter, std::int64_t item, Cue cue, bool passed, double selectivity) {
    History& history = histories_[filter];
    if (history.streak > 0) {
      const int gap = gap_class(history, item);
      const double x = static_cast<double>(history.last) - selectivity;
      const double y = static_cast<double>(passed) - selectivity;
      Slope& pooled = pooled_[situation(history, gap, cue)];
      if (cue == Cue::None) own_[filter][gap].add(x, y - pooled.value() * x, kOwnMemory);
      pooled.add(x, y, kPooledMemory);
    }
    history = {item, passed == history.last ? std::min(history.streak + 1, kLongestStreak) : 1U,
               passed};
  }

 private:
  static constexpr int kGaps = 10;    ///< 1, 2, up to 4, up to 8, ...
  static constexpr int kStreaks = 6;  ///< 1, from 2, from 4, ...
  static constexpr unsigned kLongestStreak = 1U << (kStreaks - 1);
  static constexpr double kMostPull = 0.995;
  static constexpr double kOwnMemory = 256;  ///< in observations
  static constexpr double kPooledMemory = 2048;

  struct History {
    std::int64_t item = 0;
    unsigned streak = 0;  ///< equal outcomes in a row; 0 before the first
    bool last = false;
  };

  /// By distance in the stream, either way, since a shedder takes items out of order.
  static int gap_class(const History& history, std::int64_t item) {
    const auto between = static_cast<std::uint64_t>(std::abs(item - history.item) - 1);
    return std::min(static_cast<int>(std::bit_width(between)), kGaps - 1);
  }
  static int situation(const History& history, int gap, Cue cue) {
    const int streak = static_cast<int>(std::bit_width(history.streak)) - 1;
    return ((static_cast<int>(cue) * 2 + static_cast<int>(history.last)) * kStreaks + streak) *
               kGaps +
           gap;
  }

  std::vector<History> histories_;
  std::vector<std::array<Slope, kGaps>> own_;
  std::array<Slope, std::size_t{3} * 2 * kStreaks * kGaps> pooled_{};
};

}  // namespace riffle::tracker

// The frame of FilAda's section 4.1: keep one sample of each item in a sliding window, compare the
// window's two halves, and signal that everything changed when they are too far apart. A monitor
// supplies the sample and the distance.
#pragma once

#include <common/window_length.hpp>
#include <cstdint>
#include <deque>
#include <optional>
#include <ranges>
#include <riffle/monitor.hpp>
#include <string>

namespace riffle::common {

template <class Sample>
class HalfWindowMonitor : public Monitor {
 public:
  void check(Run& run) override {
    if (window_.in(run) >= kLeastWindow) return;
    throw BadInput("a window of " + std::to_string(window_.in(run)) +
                       " is too short to compare its halves; give this monitor a \"window\" of " +
                       std::to_string(kLeastWindow) + " or more",
                   "window");
  }

  void item_ends(Run& run) override {
    if (run.updating() && empty_on_update_) return empty();
    const std::int64_t half = window_.in(run) / 2;
    samples_.push_back(sample(run));
    if (std::ssize(samples_) > 2 * half) samples_.pop_front();
    if (std::ssize(samples_) < 2 * half || --items_to_test_ > 0) return;

    items_to_test_ = every_.value_or(half);
    const auto middle = samples_.cbegin() + half;
    const double statistic = distance(run, {samples_.cbegin(), middle}, {middle, samples_.cend()});
    if (!run.test(statistic, threshold_)) return;
    run.signal(SignalKind::AllChanged, kNone, {statistic, threshold_});
    if (empty_on_alarm_) empty();
  }

 protected:
  /// Samples, oldest first.
  using Half = std::ranges::subrange<typename std::deque<Sample>::const_iterator>;

  /// Call it from declare(). Returns the threshold's parameter, for a tighter range.
  Param& declare_test(Declaration& plugin, double default_threshold) {
    threshold_ = default_threshold;
    window_.declare(plugin);
    plugin.param("every", every_, "Items between tests; by default half the window").at_least(1);
    plugin.param("empty_on_alarm", empty_on_alarm_, "Start a new window after an alarm");
    plugin.param("empty_on_update", empty_on_update_,
                 "Wait while the updater collects samples, and then start a new window");
    return plugin.param("threshold", threshold_, "The distance above which it alarms").at_least(0);
  }

  /// What to keep of the current item.
  virtual Sample sample(const Run& run) = 0;
  virtual double distance(const Run& run, const Half& historic, const Half& recent) = 0;

 private:
  static constexpr std::int64_t kLeastWindow = 4;

  void empty() {
    samples_.clear();
    items_to_test_ = 0;
  }

  WindowLength window_;
  std::optional<std::int64_t> every_;
  double threshold_ = 0;
  bool empty_on_alarm_ = true;
  bool empty_on_update_ = true;

  std::deque<Sample> samples_;
  std::int64_t items_to_test_ = 0;
};

}  // namespace riffle::common

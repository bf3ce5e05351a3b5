// Answers a stream window by window, each against a deadline and in the shedder's order.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <vector>

#include "engine/stream_loop.hpp"
#include "engine/window_answers.hpp"
#include "engine/window_cutter.hpp"

namespace riffle::host {

/// Sums over the windows that had a deadline.
struct OverloadTotals {
  std::int64_t windows = 0;
  std::int64_t late = 0;
  std::int64_t items = 0;
  std::int64_t shed = 0;
  std::int64_t warmup_items = 0;
  double used = 0;
  double worst_overrun = 0;
  bool wall_clock = false;
};

class OverloadLoop {
 public:
  /// Creates the shedder, which may refuse the problem. Without one, items go in arrival order.
  OverloadLoop(const OverloadSettings& settings, Stream& stream, Books& books, Engine& engine,
               std::vector<int> visible_columns, Instance* shedder);
  OverloadLoop(const OverloadLoop&) = delete;
  OverloadLoop& operator=(const OverloadLoop&) = delete;
  ~OverloadLoop() = default;

  /// Until the stream ends, `limit` items have arrived or `stop` is set.
  Ending run(std::optional<std::int64_t> limit, const std::atomic<bool>& stop);
  const OverloadTotals& totals() const { return totals_; }

 private:
  using Clock = std::chrono::steady_clock;

  void offer_window_service();
  riffle_value read(int position, int field) const;
  void log_plan(double items, double time);
  template <class Function, class... Arguments>
  auto call_shedder(Function hook, Arguments... arguments);

  void answer_window(const std::atomic<bool>& stop);
  void open_window();
  int choose();
  void answer(int position);
  void close_window(bool complete);

  void settle_clock();
  bool on_wall_clock() const { return (window_.flags & RIFFLE_WINDOW_WALL_CLOCK) != 0; }
  double time_used() const;
  bool may_start_item() const;

  const OverloadSettings& settings_;
  Stream& stream_;
  Books& books_;
  Engine& engine_;
  std::vector<int> visible_;
  WindowCutter cutter_;
  Pacer pacer_;
  bool no_cost_is_stated_;

  Instance* shedder_;
  riffle_shedder_functions hooks_{};
  riffle_window window_{};
  riffle_window_service service_{};
  std::optional<Strategist> strategy_services_;
  bool started_ = false;

  Backlog backlog_;
  std::vector<std::uint8_t> answered_;
  WindowAnswers answers_;
  DeadlineWindow report_;
  bool planned_ = false;
  Clock::time_point began_;
  OverloadTotals totals_;
};

}  // namespace riffle::host

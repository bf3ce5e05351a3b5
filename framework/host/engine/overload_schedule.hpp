// Takes a stream window by window, each against a deadline and in the shedder's order.
#pragma once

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

class OverloadSchedule final : public Schedule {
 public:
  /// Creates the shedder, which may refuse the problem. Without one, items go in arrival order.
  OverloadSchedule(const OverloadSettings& settings, Books& books, Engine& engine,
                   std::vector<int> visible_columns, Instance* shedder);

  bool offer(const std::shared_ptr<HeldBatch>& batch, std::int64_t row) override;
  void end_window(bool warmup) override { cutter_.mark(warmup); }
  std::optional<Arrival> next(bool last) override;
  bool takes_offers() const override { return !window_is_open_; }
  void decided(ItemState& item) override;
  void finish() override;
  void abandon() override;

  const OverloadTotals& totals() const { return totals_; }

 private:
  void offer_window_service();
  riffle_value read(int position, int field) const;
  void log_plan(double items, double time);
  template <class Function, class... Arguments>
  auto call_shedder(Function hook, Arguments... arguments);

  void open_window();
  int choose();
  void end_answering(bool complete);
  void close_window(bool complete);

  void settle_clock();
  bool on_wall_clock() const { return (window_.flags & RIFFLE_WINDOW_WALL_CLOCK) != 0; }
  double time_used() const;
  bool may_start_item() const;
  bool has_time_for_another() const;
  Arrival begin_item(int position);

  const OverloadSettings& settings_;
  Books& books_;
  std::vector<int> visible_;
  WindowCutter cutter_;

  Instance* shedder_;
  riffle_shedder_functions hooks_{};
  riffle_window window_{};
  riffle_window_service service_{};
  std::optional<Strategist> strategy_services_;
  bool started_ = false;

  bool window_is_open_ = false;
  Backlog backlog_;
  std::vector<std::uint8_t> answered_;
  WindowAnswers answers_;
  DeadlineWindow report_;
  bool planned_ = false;
  int begun_ = 0;  ///< items of this window
  bool is_choosing_ = false;
  Clock::time_point began_;
  Clock::time_point last_event_;  ///< an answer, or the start of an item with none in flight
  DeadlineWindow last_paced_;     ///< the last window that had an answer
  OverloadTotals totals_;
};

}  // namespace riffle::host

#include "engine/stream_loop.hpp"

#include <thread>

#include "engine/watchman.hpp"

namespace riffle::host {
namespace {

/// Brings the workload's rows to a schedule, one at a time.
class Feed {
 public:
  Feed(Stream& stream, Channel& channel, std::int64_t limit)
      : stream_(stream),
        channel_(channel),
        wanted_(limit),
        is_live_(stream.workload().use().piped_input().has_value()) {}

  bool exhausted() const { return wanted_ == 0 || stream_.ended() || bad_input_; }

  /// The workload had no rows when it was last asked. This says so once.
  bool was_quiet() { return std::exchange(quiet_, false); }

  /// Rows trickle in, and have kept the items in flight waiting for long enough.
  bool is_slow() const { return waited_ > kLongestHoldUp; }
  void forget_waits() { waited_ = 0; }

  void advance(Schedule& schedule) {
    if (!batch_ || row_ == batch_->rows()) return read(schedule);
    if (!schedule.offer(batch_, row_)) return;
    ++row_;
    --wanted_;
  }

  /// It is held back so that the rows before a bad one keep their answers.
  void throw_any_bad_input() const {
    if (bad_input_) std::rethrow_exception(bad_input_);
  }

 private:
  static constexpr double kLongestHoldUp = 0.25;  ///< seconds

  void read(Schedule& schedule) {
    batch_.reset();
    row_ = 0;
    channel_.pause();
    try {
      const Clock::time_point asked = Clock::now();
      batch_ = stream_.next();
      if (is_live_) waited_ += seconds_since(asked);
    } catch (const InputError&) {
      bad_input_ = std::current_exception();
      return;
    }
    const std::int32_t status = stream_.status();
    quiet_ = status == RIFFLE_NOT_YET;
    if (quiet_) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (status == RIFFLE_END_OF_WINDOW || status == RIFFLE_END_OF_WARMUP)
      schedule.end_window(status == RIFFLE_END_OF_WARMUP);
  }

  Stream& stream_;
  Channel& channel_;
  std::int64_t wanted_;
  bool is_live_;  ///< A slow file is not, so that its runs repeat exactly.
  double waited_ = 0;
  std::shared_ptr<HeldBatch> batch_;
  std::int64_t row_ = 0;
  bool quiet_ = false;
  std::exception_ptr bad_input_;
};

void walk(Feed& feed, Engine& engine, Schedule& schedule) {
  // The workload may itself wait for rows, so a quiet one is not asked again at every step.
  constexpr std::chrono::milliseconds kRest{100};
  Channel& channel = engine.books().channel;
  Dispatcher& dispatcher = engine.books().evaluator.dispatcher();
  Clock::time_point quiet_until;
  for (;;) {
    if (ItemState* item = engine.next_decided()) {
      schedule.decided(*item);
      channel.pause_if_due();
      continue;
    }
    channel.throw_if_stopped();
    if (engine.has_room()) {
      if (std::optional<Arrival> arrival = schedule.next(feed.exhausted())) {
        schedule.admitted(engine.admit(std::move(*arrival)));
        continue;
      }
      if (feed.was_quiet()) quiet_until = Clock::now() + kRest;
      const bool idle = engine.flying() == 0;
      if (idle && feed.exhausted()) return;
      if (!dispatcher.can_send()) feed.forget_waits();
      if (idle || (!feed.exhausted() && schedule.takes_offers() && !feed.is_slow() &&
                   Clock::now() >= quiet_until)) {
        feed.advance(schedule);
        continue;
      }
    }
    if (!dispatcher.press()) throw Halt{Ending::OverBudget};
    channel.pause_if_due();
  }
}

}  // namespace

Ending walk_stream(Stream& stream, Engine& engine, Schedule& schedule,
                   std::optional<std::int64_t> limit, const std::atomic<bool>& stop) {
  Channel& channel = engine.books().channel;
  const Watchman watchman(channel, stop);
  Feed feed(stream, channel, limit.value_or(INT64_MAX));
  Ending ending = Ending::Complete;
  try {
    try {
      walk(feed, engine, schedule);
    } catch (const Halt& halt) {
      ending = halt.ending;
    }
    engine.ground();
    feed.throw_any_bad_input();
    stream.require_same_inputs(true);
    schedule.finish();
  } catch (...) {
    engine.ground();
    schedule.abandon();
    throw;
  }
  // Ctrl-C also ends the program that feeds a pipe, and that is no true end of the stream.
  return stop ? Ending::Interrupted : ending;
}

}  // namespace riffle::host

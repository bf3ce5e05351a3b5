#include "engine/stream_loop.hpp"

#include <thread>

namespace riffle::host {

/// Brings the workload's rows to a schedule, one at a time.
class Walk::Feed {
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

Walk::Walk(Stream& stream, Engine& engine, Schedule& schedule, std::optional<std::int64_t> limit,
           const std::atomic<bool>& stop)
    : stream_(stream),
      engine_(engine),
      schedule_(schedule),
      stop_(stop),
      watchman_(engine.books().channel, stop),
      feed_(std::make_unique<Feed>(stream, engine.books().channel, limit.value_or(INT64_MAX))) {}

Walk::~Walk() = default;

bool Walk::reaches_the_end(const std::atomic<bool>& enough) {
  // The workload may itself wait for rows, so a quiet one is not asked again at every step.
  constexpr std::chrono::milliseconds kRest{100};
  Channel& channel = engine_.books().channel;
  Dispatcher& dispatcher = engine_.books().evaluator.dispatcher();
  while (!enough.load(std::memory_order_relaxed)) {
    if (ItemState* item = engine_.next_decided()) {
      schedule_.decided(*item);
      channel.pause_if_due();
      continue;
    }
    channel.throw_if_stopped();
    if (engine_.has_room()) {
      if (std::optional<Arrival> arrival = schedule_.next(feed_->exhausted())) {
        schedule_.admitted(engine_.admit(std::move(*arrival)));
        continue;
      }
      if (feed_->was_quiet()) quiet_until_ = Clock::now() + kRest;
      const bool idle = engine_.flying() == 0;
      if (idle && feed_->exhausted()) return true;
      if (!dispatcher.can_send()) feed_->forget_waits();
      if (idle || (!feed_->exhausted() && schedule_.takes_offers() && !feed_->is_slow() &&
                   Clock::now() >= quiet_until_)) {
        feed_->advance(schedule_);
        continue;
      }
    }
    if (!dispatcher.press()) throw Halt{Ending::OverBudget};
    channel.pause_if_due();
  }
  return false;
}

std::optional<Ending> Walk::proceed(const std::atomic<bool>& enough) {
  resting_.reset();
  Ending ending = Ending::Complete;
  try {
    try {
      if (!reaches_the_end(enough)) {
        resting_.emplace(engine_.books().channel);
        return std::nullopt;
      }
    } catch (const Halt& halt) {
      ending = halt.ending;
    }
    engine_.ground();
    feed_->throw_any_bad_input();
    stream_.require_same_inputs(true);
    schedule_.finish();
  } catch (...) {
    engine_.ground();
    schedule_.abandon();
    throw;
  }
  // Ctrl-C also ends the program that feeds a pipe, and that is no true end of the stream.
  return stop_ ? Ending::Interrupted : ending;
}

Ending Walk::to_the_end() { return proceed(false).value_or(Ending::Interrupted); }

}  // namespace riffle::host

#include "engine/stream_loop.hpp"

#include <thread>

namespace riffle::host {
namespace {

/// Brings the workload's rows to a schedule, one at a time.
class Feed {
 public:
  Feed(Stream& stream, Channel& channel, std::int64_t limit)
      : stream_(stream), channel_(channel), wanted_(limit) {}

  bool exhausted() const { return wanted_ == 0 || stream_.ended() || bad_input_; }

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
  void read(Schedule& schedule) {
    batch_.reset();
    row_ = 0;
    channel_.pause();
    try {
      batch_ = stream_.next();
    } catch (const InputError&) {
      bad_input_ = std::current_exception();
      return;
    }
    const std::int32_t status = stream_.status();
    if (status == RIFFLE_NOT_YET) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (status == RIFFLE_END_OF_WINDOW || status == RIFFLE_END_OF_WARMUP)
      schedule.end_window(status == RIFFLE_END_OF_WARMUP);
  }

  Stream& stream_;
  Channel& channel_;
  std::int64_t wanted_;
  std::shared_ptr<HeldBatch> batch_;
  std::int64_t row_ = 0;
  std::exception_ptr bad_input_;
};

}  // namespace

Ending walk_stream(Stream& stream, Engine& engine, Schedule& schedule,
                   std::optional<std::int64_t> limit, const std::atomic<bool>& stop) {
  Channel& channel = engine.books().channel;
  Feed feed(stream, channel, limit.value_or(INT64_MAX));
  try {
    while (!stop) {
      if (const std::optional<riffle_item> item = schedule.next(feed.exhausted())) {
        schedule.decided(engine.decide(*item));
        channel.pause_if_due();
      } else if (feed.exhausted()) {
        break;
      } else {
        feed.advance(schedule);
      }
    }
    feed.throw_any_bad_input();
    stream.require_same_inputs(true);
    schedule.finish();
  } catch (...) {
    schedule.abandon();
    throw;
  }
  // Ctrl-C also ends the program that feeds a pipe, and that is no true end of the stream.
  return stop ? Ending::Interrupted : Ending::Complete;
}

}  // namespace riffle::host

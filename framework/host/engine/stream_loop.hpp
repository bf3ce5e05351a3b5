// The one loop that walks a stream. A schedule says which of the items that have arrived is next.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "engine/engine.hpp"
#include "engine/watchman.hpp"

namespace riffle::host {

/// By itself it takes each item as it arrives, and enters it in the ledger.
class Schedule : boost::noncopyable {
 public:
  explicit Schedule(Engine& engine) : engine_(engine) {}
  virtual ~Schedule() = default;

  /// An item arrives, while next() has none. If it is refused, it is offered again after next().
  virtual bool offer(const std::shared_ptr<HeldBatch>& batch, std::int64_t row) {
    arrived_ = {batch->item(row), batch};
    return true;
  }
  /// The workload ended a window after the items so far.
  virtual void end_window(bool /*warmup*/) {}
  /// The item to begin now, if there is one. With `last`, no more will arrive.
  virtual std::optional<Arrival> next(bool /*last*/) { return std::exchange(arrived_, {}); }
  /// Whether to offer items when next() has none. If not, it waits for those in flight.
  virtual bool takes_offers() const { return true; }
  /// Before any work on the item that next() gave.
  virtual void admitted(ItemState& /*item*/) {}
  /// In the order of next().
  virtual void decided(ItemState& item) { engine_.record(item.record()); }
  /// One of these two ends the loop: the second when an exception does.
  virtual void finish() {}
  virtual void abandon() {}

 protected:
  Engine& engine_;

 private:
  std::optional<Arrival> arrived_;
};

/// Until the stream ends, `limit` items have arrived, the budget is spent or `stop` is set.
class Walk : boost::noncopyable {
 public:
  Walk(Stream& stream, Engine& engine, Schedule& schedule, std::optional<std::int64_t> limit,
       const std::atomic<bool>& stop);
  ~Walk();

  Ending to_the_end();
  /// Or gives nothing once `enough` is set, and then any thread may call it again.
  std::optional<Ending> proceed(const std::atomic<bool>& enough);

 private:
  class Feed;

  bool reaches_the_end(const std::atomic<bool>& enough);

  Stream& stream_;
  Engine& engine_;
  Schedule& schedule_;
  const std::atomic<bool>& stop_;
  Watchman watchman_;
  std::unique_ptr<Feed> feed_;
  Clock::time_point quiet_until_;
  std::optional<Channel::Away> resting_;  ///< meanwhile the watchman commits
};

}  // namespace riffle::host

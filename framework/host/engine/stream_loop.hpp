// The one loop that walks a stream. A schedule says which of the items that have arrived is next.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "engine/engine.hpp"

namespace riffle::host {

/// By itself it takes each item as it arrives, and enters it in the ledger.
class Schedule : boost::noncopyable {
 public:
  explicit Schedule(Engine& engine) : engine_(engine) {}
  virtual ~Schedule() = default;

  /// An item arrives, while next() has none. If it is refused, it is offered again after next().
  virtual bool offer(const std::shared_ptr<HeldBatch>& batch, std::int64_t row) {
    arrived_ = batch->item(row);
    return true;
  }
  /// The workload ended a window after the items so far.
  virtual void end_window(bool /*warmup*/) {}
  /// The item to decide now, if there is one. With `last`, no more will arrive.
  virtual std::optional<riffle_item> next(bool /*last*/) { return std::exchange(arrived_, {}); }
  virtual void decided(ItemState& item) { engine_.record(item.record()); }
  /// One of these two ends the loop: the second when an exception does.
  virtual void finish() {}
  virtual void abandon() {}

 protected:
  Engine& engine_;

 private:
  std::optional<riffle_item> arrived_;
};

enum class Ending { Complete, Interrupted };

/// Until the stream ends, `limit` items have arrived or `stop` is set.
Ending walk_stream(Stream& stream, Engine& engine, Schedule& schedule,
                   std::optional<std::int64_t> limit, const std::atomic<bool>& stop);

}  // namespace riffle::host

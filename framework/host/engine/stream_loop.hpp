// Feeds a stream's items to the engine.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include "engine/engine.hpp"

namespace riffle::host {

enum class Ending { Complete, Interrupted };

/// Tells the sinks to flush, commit and redraw, about ten times a second.
class Pacer {
 public:
  explicit Pacer(Channel& channel) : channel_(channel) {}

  void pause() {
    channel_.emit(&Sink::on_pause);
    last_ = std::chrono::steady_clock::now();
  }
  void pause_if_due() {
    if (std::chrono::steady_clock::now() - last_ > std::chrono::milliseconds(100)) pause();
  }

 private:
  Channel& channel_;
  std::chrono::steady_clock::time_point last_;
};

/// Answers the items as they arrive, until the stream ends, `limit` is reached or `stop` is set.
Ending answer_in_order(Stream& stream, Engine& engine, std::optional<std::int64_t> limit,
                       const std::atomic<bool>& stop);

}  // namespace riffle::host

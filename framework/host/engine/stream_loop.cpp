#include "engine/stream_loop.hpp"

#include <thread>

namespace riffle::host {

Ending answer_in_order(Stream& stream, Engine& engine, std::optional<std::int64_t> limit,
                       const std::atomic<bool>& stop) {
  Pacer pacer(engine.books().channel);
  const auto wanted = [&] { return !limit || engine.ledger().items() < *limit; };
  while (wanted() && !stream.ended()) {
    if (stop) return Ending::Interrupted;
    pacer.pause();
    const std::unique_ptr<HeldBatch> batch = stream.next();
    if (stream.status() == RIFFLE_NOT_YET)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    for (std::int64_t row = 0; batch && row < batch->rows() && wanted(); ++row) {
      if (stop) return Ending::Interrupted;
      engine.answer(batch->item(row));
      pacer.pause_if_due();
    }
  }
  // Ctrl-C also ends the program that feeds a pipe, and that is no true end of the stream.
  return stop ? Ending::Interrupted : Ending::Complete;
}

}  // namespace riffle::host

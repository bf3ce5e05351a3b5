// One run inside someone else's process, taken in stages so that the caller keeps its own thread.
// It touches no signal and prints nothing.
#pragma once

#include <mutex>
#include <thread>

#include "run/log_writer.hpp"
#include "support/json.hpp"

namespace riffle::guest {

class Session : host::Sink {
 public:
  /// An answer, as riffle/_in_process/session.py reads it.
  enum Answer : std::uint8_t { kNo, kMatch, kError, kUnknown };

  /// `look_up` is called on the caller's thread about ten times a second. It may call stop().
  explicit Session(void (*look_up)()) : look_up_(look_up) {}

  /// Whatever goes wrong, here or later, is in the news.
  void open(const char* request);
  /// For about a tenth of a second, or with `by_item` until an item is answered.
  void proceed(bool by_item);
  void stop() { stop_ = true; }
  /// Before it is destroyed: interrupts a run that has not ended, and closes its log.
  void close();

  /// Of the last stage: a row for each item, and a column for each query.
  std::span<const std::uint8_t> answers() const { return answers_; }
  /// JSON of what has happened since the last call; empty if nothing has.
  const char* news();

 private:
  void on_item(const host::ItemRecord& item) override;
  void on_pause() override;

  void prepare(const host::Json& request);
  void advance();
  void tell(const char* key, host::Json value);
  void fail(const std::exception& cause);

  void (*look_up_)();
  std::thread::id caller_;
  std::atomic<bool> stop_ = false;
  std::atomic<bool> enough_ = false;
  bool by_item_ = false;
  bool is_running_ = false;
  std::vector<std::uint8_t> answers_;

  std::mutex news_lock_;  ///< other threads warn too
  host::Json news_;
  std::string told_;

  std::optional<host::Registry> registry_;
  std::optional<host::PreparedRun> run_;
  std::optional<host::LogWriter> log_;
};

}  // namespace riffle::guest

// Carries events and warnings from the engine and its plugins to whoever listens.
#pragma once

#include <atomic>
#include <chrono>
#include <ctime>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "engine/events.hpp"

namespace riffle::host {

using WarningHandler = std::function<void(const std::string&)>;

class Channel {
 public:
  using Held = std::vector<std::function<void()>>;

  /// While it lives, the engine's thread keeps off the sinks, and other threads may use them.
  class Away : boost::noncopyable {
   public:
    explicit Away(Channel& channel) : channel_(channel) {
      if (channel.watched_) channel.lock.unlock();
    }
    ~Away() {
      if (channel_.watched_) channel_.lock.lock();
    }

   private:
    Channel& channel_;
  };

  explicit Channel(WarningHandler warn) : warn(std::move(warn)) {}

  /// Plugins may log while they are still being checked, when no sink exists. That is replayed.
  void connect(std::vector<Sink*> sinks);

  bool connected() const { return connected_; }

  template <class... Parameters, class... Arguments>
  void emit(void (Sink::*event)(Parameters...), const Arguments&... arguments) {
    for (Sink* sink : sinks_) (sink->*event)(arguments...);
  }
  /// Lets the sinks flush, commit and redraw.
  void pause() {
    if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
    emit(&Sink::on_pause);
    last_pause_ = rough_now();
  }
  void pause_if_due() {
    if (rough_now() - last_pause_ > std::chrono::milliseconds(100)) pause();
  }
  void throw_if_stopped() const {
    if (stop_->load(std::memory_order_relaxed)) [[unlikely]]
      throw Halt{Ending::Interrupted};
  }

  /// The last time at which no stop had been asked for.
  std::chrono::steady_clock::time_point last_calm() const {
    return *stop_ ? last_calm_ : std::chrono::steady_clock::now();
  }

  /// Decisions and rows go there instead of to the sinks, unless it is null.
  void hold_in(Held* held) { holding_ = held; }
  static void release(Held& held) {
    for (const auto& replay : held) replay();
    held.clear();
  }
  void add_decision(const Decision& decision);
  /// Gives the table its id. If its path is taken it throws, unless the table may be `shared`.
  int add_table(PluginTable table, bool shared);
  void add_row(int table, std::int64_t item, const double* values);

  WarningHandler warn;
  /// Held by whoever uses the channel. See Watchman.
  std::recursive_mutex lock;

 private:
  friend class Watchman;
  static inline const std::atomic<bool> kNever{false};

  /// To a few milliseconds. It is read after each item, and the exact clock takes as long as a
  /// test.
  static std::chrono::nanoseconds rough_now() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
  }

  const std::atomic<bool>* stop_ = &kNever;
  bool watched_ = false;
  std::exception_ptr fault_;  ///< of the watchman's, for the engine's thread
  bool connected_ = false;
  std::chrono::nanoseconds last_pause_{};
  std::chrono::steady_clock::time_point last_calm_;
  std::vector<Sink*> sinks_;
  std::vector<PluginTable> tables_;
  Held early_;
  Held* holding_ = &early_;
};

}  // namespace riffle::host

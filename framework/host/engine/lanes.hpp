// Where a filter's attempts run: on the engine's thread, or each on a thread with its own instance.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <thread>

#include "engine/filter_port.hpp"

namespace riffle::host {

using Clock = std::chrono::steady_clock;

inline Clock::time_point after(Clock::time_point start, double seconds) {
  if (std::isinf(seconds)) return Clock::time_point::max();
  return start + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// One use of a plugin. It has its own copy of the items, since it may outlast them.
struct Attempt {
  void run(FilterPort& port) noexcept;

  std::vector<ItemFields> items;
  std::vector<std::string> keys;  ///< for `remember`; none without it
  Clock::time_point began = Clock::now();
  // These may be read once it is done.
  std::vector<Reply> replies;
  std::exception_ptr fault;
  double seconds = 0;
  std::size_t fields_used = 0;
  std::atomic<bool> done = false;
};

/// Wakes the engine when an attempt is done.
class Bell {
 public:
  void ring();
  /// Returns at once if it has rung since the last wait.
  void wait_until(Clock::time_point time);

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  bool has_rung_ = false;
};

class Lanes : boost::noncopyable {
 public:
  Lanes(FilterPort& port, bool threaded, std::span<const Chargeable> features, Channel& channel,
        std::shared_ptr<Bell> bell);
  /// An instance that is still at work is cut off from the run, and left to its thread.
  ~Lanes();

  /// Lets the plugin do its slow set-up, and returns the instance that did.
  const FilterPort& start();
  /// Without threads, the attempt is done when this returns.
  void launch(const std::shared_ptr<Attempt>& attempt);

 private:
  struct Lane;

  Lane& add_lane();

  FilterPort& port_;
  bool threaded_;
  std::span<const Chargeable> features_;
  Channel& channel_;
  std::shared_ptr<Bell> bell_;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace riffle::host

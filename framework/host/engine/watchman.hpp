// While the engine's thread is held up in a filter, lets the sinks commit what is finished.
#pragma once

#include <condition_variable>
#include <thread>

#include "engine/channel.hpp"

namespace riffle::host {

/// For the length of a walk. The thread that makes it holds the channel's lock, but for a
/// Channel::Away.
class Watchman : boost::noncopyable {
 public:
  Watchman(Channel& channel, const std::atomic<bool>& stop);
  ~Watchman();

 private:
  void watch(const std::stop_token& dismissed);
  void look_in();

  Channel& channel_;
  int rounds_since_stop_ = 0;
  std::jthread thread_;
};

}  // namespace riffle::host

#include "engine/watchman.hpp"

namespace riffle::host {

Watchman::Watchman(Channel& channel, const std::atomic<bool>& stop)
    : channel_(channel), thread_([this](const std::stop_token& dismissed) { watch(dismissed); }) {
  channel.lock.lock();
  channel.stop_ = &stop;
  channel.watched_ = true;
}

Watchman::~Watchman() {
  channel_.watched_ = false;
  channel_.stop_ = &Channel::kNever;
  channel_.lock.unlock();
}

void Watchman::watch(const std::stop_token& dismissed) {
  constexpr std::chrono::milliseconds kRound{250};
  std::mutex mutex;
  std::condition_variable_any alarm;
  std::unique_lock asleep(mutex);
  while (!alarm.wait_for(asleep, dismissed, kRound, [&] { return dismissed.stop_requested(); })) {
    const std::unique_lock inside(channel_.lock, std::try_to_lock);
    if (inside && channel_.watched_ && !channel_.fault_) look_in();
  }
}

void Watchman::look_in() try {
  channel_.last_calm_ = channel_.last_calm();
  channel_.pause_if_due();
  if (*channel_.stop_ && ++rounds_since_stop_ == 2) {
    channel_.warn(
        "stopping as soon as a filter returns; press Ctrl-C again to quit at once, and keep what "
        "was committed");
  }
} catch (...) {
  channel_.fault_ = std::current_exception();
}

}  // namespace riffle::host

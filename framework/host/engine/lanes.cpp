#include "engine/lanes.hpp"

namespace riffle::host {

void Attempt::run(FilterPort& port) noexcept {
  const Clock::time_point started = Clock::now();
  try {
    replies = port.run_all(items);
  } catch (...) {
    fault = std::current_exception();
  }
  seconds = seconds_since(started);
  if (port.fields() != nullptr) fields_used = port.fields()->used().size();
  done = true;
}

void Bell::ring() {
  const std::lock_guard lock(mutex_);
  has_rung_ = true;
  rung_.notify_one();
}

void Bell::wait_until(Clock::time_point time) {
  std::unique_lock lock(mutex_);
  rung_.wait_until(lock, time, [&] { return has_rung_; });
  has_rung_ = false;
}

struct Lanes::Lane {
  bool idle() const { return !attempt || attempt->done; }

  /// The attempt is released by the engine's thread alone, since the workload's rows go with it.
  void work(const std::shared_ptr<Bell>& bell) {
    for (Attempt* own = nullptr; (own = take()) != nullptr; bell->ring()) own->run(*port);
  }
  void give(std::shared_ptr<Attempt> next) {
    const std::lock_guard lock(mutex);
    attempt = std::move(next);
    has_news = true;
    news.notify_one();
  }
  Attempt* take() {
    std::unique_lock lock(mutex);
    news.wait(lock, [&] { return std::exchange(has_news, false); });
    return is_abandoned ? nullptr : attempt.get();
  }
  /// Its thread ends once the attempt has. The rest is never freed, as only the engine may do that.
  void abandon() {
    const std::lock_guard lock(mutex);
    is_abandoned = has_news = true;
    news.notify_one();
  }

  std::unique_ptr<FilterPort> port;
  std::shared_ptr<Attempt> attempt;
  std::mutex mutex;
  std::condition_variable news;
  bool has_news = false;
  bool is_abandoned = false;
  std::thread thread;
};

Lanes::Lanes(FilterPort& port, bool threaded, std::span<const Chargeable> features,
             Channel& channel, std::shared_ptr<Bell> bell)
    : port_(port),
      threaded_(threaded),
      features_(features),
      channel_(channel),
      bell_(std::move(bell)) {}

Lanes::~Lanes() {
  for (std::unique_ptr<Lane>& lane : lanes_) {
    if (lane->idle()) {
      lane->give(nullptr);
      lane->thread.join();
    } else {
      lane->port->plugin().cut_off();
      lane->abandon();
      lane->thread.detach();
      std::ignore = lane.release();
    }
  }
}

const FilterPort& Lanes::start() {
  if (threaded_) return *add_lane().port;
  port_.start();
  return port_;
}

void Lanes::launch(const std::shared_ptr<Attempt>& attempt) {
  if (!threaded_) {
    const Channel::Away away(channel_);
    return attempt->run(port_);
  }
  const auto idle = std::ranges::find_if(lanes_, [](const auto& lane) { return lane->idle(); });
  Lane& lane = idle != lanes_.end() ? **idle : add_lane();
  attempt->began = Clock::now();  // A new instance's set-up is not timed.
  lane.give(attempt);
}

Lanes::Lane& Lanes::add_lane() {
  auto lane = std::make_unique<Lane>();
  lane->port = port_.twin(static_cast<int>(lanes_.size()), features_);
  lane->thread = std::thread(&Lane::work, lane.get(), bell_);
  return *lanes_.emplace_back(std::move(lane));
}

}  // namespace riffle::host

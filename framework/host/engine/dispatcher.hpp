// Says which queue is sent next, and waits for the open calls.
#pragma once

#include "engine/call_queue.hpp"

namespace riffle::host {

class Dispatcher : boost::noncopyable {
 public:
  Dispatcher(const Problem& problem, Channel& channel, Till& till)
      : context_{problem, channel, till} {}

  void remember_in(const Node& path) { context_.paid_results.emplace(path); }
  bool remembers() const { return context_.paid_results.has_value(); }
  void expect_errors() { context_.is_retrying = true; }
  CallQueue& add_queue(FilterPort& port, int index) {
    return queues_.emplace_back(context_, port, index);
  }

  /// The item is set aside until take_woken() gives it back.
  void enqueue(CallQueue& queue, ItemState& item);
  /// Returns once the item has its result.
  void call_now(CallQueue& queue, ItemState& item);
  /// Null if there is none. It sends the queues that are full.
  ItemState* take_woken() {
    return busy_.empty() && context_.woken.empty() ? nullptr : find_woken();
  }
  /// For when no item can go on: sends the fullest queue, or waits a little for an open call.
  /// Returns false if neither can be done, since the budget is spent.
  bool press();
  bool is_congested() const { return std::ranges::any_of(busy_, &CallQueue::is_congested); }
  bool can_send() const { return std::ranges::any_of(busy_, &CallQueue::can_send); }
  void close();
  /// Ends the threads and their instances. Not during a walk, since they may need the channel.
  void dismiss() { queues_.clear(); }

  const CallTotals& totals() const { return context_.totals; }

 private:
  ItemState* find_woken();
  void note_busy(CallQueue& queue);
  void follow(CallQueue& queue);
  std::optional<Clock::time_point> pump();
  void wait_until(Clock::time_point due);

  CallContext context_;
  std::deque<CallQueue> queues_;
  std::vector<CallQueue*> busy_;  ///< with an item that waits, or an open call
};

}  // namespace riffle::host

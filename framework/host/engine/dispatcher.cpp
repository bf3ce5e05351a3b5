#include "engine/dispatcher.hpp"

namespace riffle::host {

void Dispatcher::enqueue(CallQueue& queue, ItemState& item) {
  note_busy(queue);
  queue.add(item);
}

void Dispatcher::note_busy(CallQueue& queue) {
  if (std::ranges::find(busy_, &queue) == busy_.end()) busy_.push_back(&queue);
}

void Dispatcher::call_now(CallQueue& queue, ItemState& item) {
  const auto drain = [&] {
    for (auto due = pump(); !queue.is_idle(); due = pump()) {
      if (!due) throw Halt{Ending::OverBudget};
      wait_until(*due);
    }
  };
  drain();
  note_busy(queue);
  queue.send_alone(item);
  drain();
}

ItemState* Dispatcher::find_woken() {
  while (context_.woken.empty()) {
    pump();
    const auto full = std::ranges::find_if(
        busy_, [](const CallQueue* queue) { return queue->is_full() && queue->has_room(); });
    if (full != busy_.end()) {
      (*full)->send();
      follow(**full);
    } else if (context_.woken.empty()) {
      return nullptr;
    }
  }
  ItemState* item = context_.woken.front();
  context_.woken.pop_front();
  return item;
}

bool Dispatcher::press() {
  const auto sendable = [](const CallQueue* queue) {
    return queue->has_room() ? queue->waiting() : 0;
  };
  // A call that ends may free some of the budget for one that was passed over before it.
  const std::optional<Clock::time_point> due = pump();
  if (!context_.woken.empty()) return true;
  const auto fullest = std::ranges::max_element(busy_, {}, sendable);
  if (fullest != busy_.end() && sendable(*fullest) > 0) {
    (*fullest)->send();
    follow(**fullest);
    return true;
  }
  if (due) wait_until(*due);
  return due || pump() || !context_.woken.empty();
}

void Dispatcher::follow(CallQueue& queue) {
  for (auto due = queue.pump(); due && queue.is_serial(); due = queue.pump()) {
    wait_until(*due);
    for (CallQueue* other : busy_) {
      if (!other->is_serial()) other->pump();
    }
  }
}

std::optional<Clock::time_point> Dispatcher::pump() {
  std::optional<Clock::time_point> first;
  for (CallQueue* queue : busy_) {
    if (const auto due = queue->pump()) first = std::min(first.value_or(*due), *due);
  }
  std::erase_if(busy_, [](const CallQueue* q) { return q->is_idle() && q->waiting() == 0; });
  return first;
}

void Dispatcher::wait_until(Clock::time_point due) {
  constexpr std::chrono::milliseconds kLongestWait{20};  // so that a stop is noticed
  {
    const Channel::Away away(context_.channel);
    context_.bell->wait_until(std::min(due, Clock::now() + kLongestWait));
  }
  context_.channel.pause_if_due();
  context_.channel.throw_if_stopped();
}

void Dispatcher::close() {
  busy_.clear();
  context_.woken.clear();
  for (CallQueue& queue : queues_) queue.close();
}

}  // namespace riffle::host

// The items that wait for one filter or feature, and its open calls.
#pragma once

#include <climits>
#include <deque>
#include <list>

#include "engine/call_health.hpp"
#include "engine/call_memory.hpp"
#include "engine/call_prices.hpp"

namespace riffle::host {

/// What all the queues of a run share.
struct CallContext {
  const Problem& problem;
  Channel& channel;
  Till& till;
  std::optional<PaidResults> paid_results{};
  std::shared_ptr<Bell> bell = std::make_shared<Bell>();
  std::deque<ItemState*> woken{};  ///< items whose result has come
  CallTotals totals{};
  int unpriced = 0;          ///< the queues whose cost is not stated
  bool is_retrying = false;  ///< the items have failed before, so a row of errors proves nothing
};

class CallQueue : boost::noncopyable {
 public:
  /// `index` is the filter's or feature's in the problem.
  CallQueue(CallContext& context, FilterPort& port, int index);

  void start();
  void add(ItemState& item) { waiting_.push_back(&item); }

  std::size_t waiting() const { return waiting_.size(); }
  /// Strategies cannot choose between unknown prices, so those are found out on a few items first:
  /// the fewer, the more calls were paid without that knowledge.
  bool is_full() const {
    constexpr std::int64_t kMostInTrial = 16;
    constexpr std::int64_t kFewestInTrial = 2;
    const bool is_trial = calls_opened_ == 0 && !spec_.stated_cost && context_.unpriced > 1;
    return std::ssize(waiting_) >= settings_.most_items() ||
           (is_trial &&
            std::ssize(waiting_) >= std::max(kMostInTrial - context_.totals.calls, kFewestInTrial));
  }
  bool has_room() const { return std::ssize(calls_) < concurrent_; }
  /// Another round of calls is waiting already.
  bool is_congested() const {
    return !has_room() &&
           std::ssize(waiting_) >= std::max(32, concurrent_ * settings_.most_items());
  }
  /// Its caller waits for each call, so that such a run repeats exactly.
  bool is_serial() const { return concurrent_ == 1; }
  bool can_send() const { return has_room() && !waiting_.empty(); }
  bool is_idle() const { return calls_.empty(); }

  /// Opens a call for the items that have waited longest.
  void send();
  /// Opens one for an item that does not wait in the queue.
  void send_alone(ItemState& item);
  /// Takes in the attempts that have ended, and starts those that are due. Returns when it next has
  /// something to do: never, if nothing is open or the budget holds all of it back.
  std::optional<Clock::time_point> pump();
  /// Logs the calls that were paid for in part when the run ended.
  void close();

 private:
  void open(std::span<ItemState* const> items, bool wakes_items);
  std::optional<Clock::time_point> pump(Call& call);
  void launch(Call& call, Call::Part& part, double expected);
  void take_in(Call& call);
  void take_in_stragglers();
  void deliver(Call& call);
  void log(const Call& call, double cost);
  void require_alive() const;

  CallContext& context_;
  FilterPort& port_;
  int index_;
  const Chargeable& spec_;
  CallSettings settings_;
  int concurrent_;
  Lanes lanes_;
  Random jitter_;
  CallPrices prices_;
  CallMemory memory_;
  CallHealth health_;

  std::deque<ItemState*> waiting_;
  std::list<Call> calls_;
  std::vector<std::shared_ptr<Attempt>> stragglers_;  ///< given up, and still at work
  Clock::time_point next_start_;
  std::int64_t calls_opened_ = 0;
  bool has_warned_ = false;
};

}  // namespace riffle::host

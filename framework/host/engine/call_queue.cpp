#include "engine/call_queue.hpp"

namespace riffle::host {
namespace {

constexpr double kSignalDelay = 0.05;  ///< seconds
/// Each holds a thread and an instance.
constexpr int kMostStragglers = 256;

void take_earlier(std::optional<Clock::time_point>& time, std::optional<Clock::time_point> other) {
  if (other && (!time || *other < *time)) time = other;
}

}  // namespace

CallQueue::CallQueue(CallContext& context, FilterPort& port, int index)
    : context_(context),
      port_(port),
      index_(index),
      spec_(context.problem.chargeable(port.is_feature(), index)),
      settings_(spec_.calls.value_or(CallSettings())),
      concurrent_(port.fields() != nullptr ? settings_.concurrent : 1),
      lanes_(port, port.fields() != nullptr && settings_.needs_threads(),
             std::span(context.problem.features)
                 .first(port.is_feature() ? 0 : context.problem.features.size()),
             context.channel, context.bell),
      jitter_(index),
      prices_(context.till, port, spec_, settings_),
      memory_(port, spec_, context.channel),
      health_(port) {
  context.unpriced += spec_.stated_cost ? 0 : 1;
  if (port.fields() != nullptr || !settings_.needs_threads()) return;
  context.channel.warn(fmt::format(
      "\"{}\" is the workload's own, which is called from one thread, so its \"concurrent\" and "
      "\"timeout\" have no effect",
      spec_.name));
}

void CallQueue::start() {
  const FilterPort& started = lanes_.start();
  if (context_.paid_results) memory_.keep_in(*context_.paid_results, started);
}

// ---- Opening a call

void CallQueue::send() {
  const auto end =
      waiting_.begin() + std::min<std::ptrdiff_t>(std::ssize(waiting_), settings_.most_items());
  const std::vector<ItemState*> items(waiting_.begin(), end);
  waiting_.erase(waiting_.begin(), end);
  open(items, true);
}

void CallQueue::send_alone(ItemState& item) { open(std::array{&item}, false); }

/// Remembered items keep their places in a batch, so that a repeated run makes the same decisions.
void CallQueue::open(std::span<ItemState* const> items, bool wakes_items) {
  Call& call = calls_.emplace_back();
  call.number = calls_opened_++;
  call.wakes_items = wakes_items;
  Call::Part fresh;
  for (ItemState* item : items) {
    Call::Member& member = call.members.emplace_back(item);
    if (memory_.recall(member)) {
      prices_.note_remembered(member.reply);
    } else {
      fresh.members.push_back(static_cast<int>(call.members.size()) - 1);
    }
  }
  if (!fresh.members.empty()) call.parts.push_back(std::move(fresh));
}

// ---- Attempts

std::optional<Clock::time_point> CallQueue::pump() {
  take_in_stragglers();
  std::optional<Clock::time_point> due;
  for (auto call = calls_.begin(); call != calls_.end();) {
    take_earlier(due, pump(*call));
    if (!call->finished()) {
      ++call;
      continue;
    }
    deliver(*call);
    call = calls_.erase(call);
    require_alive();
  }
  return due;
}

std::optional<Clock::time_point> CallQueue::pump(Call& call) {
  Till& till = context_.till;
  for (;;) {
    if (call.attempt) {
      const Clock::time_point deadline = after(call.attempt->began, settings_.timeout);
      if (!call.attempt->done && Clock::now() < deadline) return deadline;
      take_in(call);
    }
    if (call.parts.empty()) return std::nullopt;
    Call::Part& part = call.next_part();
    const Clock::time_point due = std::max(part.not_before, next_start_);
    if (Clock::now() < due) return due;
    // Until one price is known, a budget allows one call at a time.
    const bool unpriced = till.has_budget() && !prices_.is_known();
    if (unpriced && std::ranges::any_of(calls_, [](const Call& c) { return c.attempt != nullptr; }))
      return std::nullopt;
    if (const double expected = prices_.expected(call, part); till.affords(expected)) {
      launch(call, part, expected);
    } else if (part.members.size() > 1 && !till.has_reservations()) {
      call.halve(part);
      std::ranges::stable_sort(call.parts, {}, [](const Call::Part& p) { return p.members[0]; });
    } else {
      return std::nullopt;
    }
  }
}

void CallQueue::launch(Call& call, Call::Part& part, double expected) {
  context_.channel.throw_if_stopped();
  const auto place = call.parts.begin() + (&part - call.parts.data());
  call.running = std::move(part);
  call.parts.erase(place);
  auto attempt = std::make_shared<Attempt>();
  for (const int index : call.running.members) {
    const Call::Member& member = call.members[index];
    ItemFields& copy = attempt->items.emplace_back(static_cast<const Arrival&>(*member.item));
    if (!port_.is_feature() && port_.fields() != nullptr) {
      for (const int feature : port_.fields()->features()) {
        copy.values.resize(member.item->values.size());
        copy.values[feature] = member.item->values[feature];
      }
    }
    if (memory_.is_on()) attempt->keys.push_back(member.key);
  }
  context_.till.reserve(call.reserved = expected);
  ++call.attempts;
  ++context_.totals.attempts;
  lanes_.launch(call.attempt = attempt);
  next_start_ = std::max(next_start_, after(attempt->began, 1 / settings_.rate));
}

void CallQueue::take_in(Call& call) {
  // Ctrl-C also reaches a filter's child processes, so what comes with it may be false.
  context_.channel.throw_if_stopped();
  const std::shared_ptr<Attempt> attempt = std::move(call.attempt);
  context_.till.release(call.reserved);
  const bool done = attempt->done;
  std::vector<Reply> replies(attempt->items.size());
  if (done) {
    if (attempt->fault) std::rethrow_exception(attempt->fault);
    replies = std::move(attempt->replies);
  } else {
    for (Reply& reply : replies)
      reply.message =
          fmt::format("it gave no result within its timeout of {} s", settings_.timeout);
    stragglers_.push_back(attempt);
    if (std::ssize(stragglers_) > concurrent_ + kMostStragglers) {
      port_.plugin().fail(
          fmt::format("{} of its calls are still at work after their timeout", stragglers_.size()));
    }
  }
  prices_.charge(call, *attempt, replies, done ? attempt->seconds : settings_.timeout, done);
  if (done) memory_.keep(*attempt, replies);
  const bool succeeded = health_.note_replies(*attempt, replies);
  const std::int64_t unsettled = call.unsettled() + std::ssize(replies);
  const double pause = call.take(std::move(replies), settings_, port_.takes_batches(), jitter_);
  if (!succeeded) health_.note_given_up(unsettled - call.unsettled());
  if (pause > 0) next_start_ = std::max(next_start_, after(Clock::now(), pause));
  if (!call.finished()) require_alive();
}

/// What comes too late for this run was still paid for.
void CallQueue::take_in_stragglers() {
  std::erase_if(stragglers_, [&](const std::shared_ptr<Attempt>& late) {
    if (!late->done) return false;
    context_.channel.throw_if_stopped();
    if (!late->fault) {
      prices_.share_out(*late, late->replies, late->seconds);
      memory_.keep(*late, late->replies);
    }
    return true;
  });
}

// ---- The end of a call

void CallQueue::deliver(Call& call) {
  const auto items = static_cast<double>(call.members.size());
  const double cost = prices_.total(call);
  for (Call::Member& member : call.members) {
    Reply& reply = member.reply;
    ItemState& item = *member.item;
    item.result(port_.is_feature(), index_) = {item.raw.index,
                                               {reply.charge.outcome, cost / items}};
    if (port_.is_feature()) item.values[index_] = std::move(reply.value);
    if (call.wakes_items) context_.woken.push_back(&item);
    if (member.remembered) health_.note_remembered();
    if (reply.failed() && !reply.message.empty() && !std::exchange(has_warned_, true))
      context_.channel.warn(first_error_warning(spec_, item.raw.index, reply.message));
  }
  log(call, cost);
}

void CallQueue::log(const Call& call, double cost) {
  CallRecord record{.item = call.members[0].item->raw.index,
                    .filter = port_.is_feature() ? RIFFLE_NONE : index_,
                    .feature = port_.is_feature() ? index_ : RIFFLE_NONE,
                    .items = static_cast<std::int32_t>(call.members.size()),
                    .attempts = call.attempts,
                    .finished = call.finished(),
                    .cost = cost,
                    .seconds = call.seconds};
  for (const Call::Member& member : call.members) {
    record.remembered += member.remembered ? 1 : 0;
    record.errors += member.reply.failed() ? 1 : 0;
  }
  context_.totals.add(record);
  if (spec_.calls) context_.channel.emit(&Sink::on_call, record);
}

void CallQueue::close() {
  for (Call& call : calls_) {
    // The engine was held up elsewhere, but this result came before any signal could spoil it.
    if (const auto& attempt = call.attempt;
        attempt && attempt->done && !attempt->fault &&
        after(attempt->began, attempt->seconds + kSignalDelay) < context_.channel.last_calm()) {
      const double cost = prices_.share_out(*attempt, attempt->replies, attempt->seconds);
      call.own_cost += cost;
      context_.till.spend(cost + settings_.overhead);
      memory_.keep(*attempt, attempt->replies);
    }
    if (call.attempts > 0) log(call, call.own_cost + settings_.overhead * call.attempts);
  }
  calls_.clear();
}

void CallQueue::require_alive() const {
  if (spec_.calls && !context_.is_retrying) health_.require_alive(spec_, calls_);
}

}  // namespace riffle::host

#include "engine/call_queue.hpp"

#include "support/sha256.hpp"

namespace riffle::host {
namespace {

/// A filter that has never succeeded is given up after this many failed items, or after as many
/// failed attempts on at least the fewest.
constexpr std::int64_t kPatience = 20;
constexpr std::int64_t kFewestFailures = 5;
constexpr std::int64_t kPatienceOnRepeat = 100;
/// A plugin's own timeout may come just before the host's.
constexpr double kNearly = 0.95;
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
      jitter_(index) {
  context.unpriced += spec_.cost_is_given() ? 0 : 1;
  if (port.fields() != nullptr || !settings_.needs_threads()) return;
  context.channel.warn(fmt::format(
      "\"{}\" is the workload's own, which is called from one thread, so its \"concurrent\" and "
      "\"timeout\" have no effect",
      spec_.name));
}

void CallQueue::start() {
  const FilterPort& started = lanes_.start();
  if (!context_.paid_results) return;
  if (started.fields() == nullptr || started.fields()->used().empty()) {
    return context_.channel.warn(fmt::format(
        "\"{}\" looks up no field that could identify a result, so it is not remembered",
        spec_.name));
  }
  definition_ = port_.definition();
  key_fields_ = started.fields()->used();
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
    std::optional<Reply> known;
    if (!definition_.empty()) known = context_.paid_results->find(member.key = key_of(*item));
    if (!known) {
      fresh.members.push_back(static_cast<int>(call.members.size()) - 1);
      continue;
    }
    member.remembered = true;
    member.reply = std::move(*known);
    if (spec_.cost_is_given() || member.reply.reports_cost) {
      context_.till.note_given();
    } else {
      context_.till.note_measured();
    }
  }
  if (!fresh.members.empty()) call.parts.push_back(std::move(fresh));
}

std::string CallQueue::key_of(const ItemState& item) const {
  return sha256(definition_ + port_.fields()->spelled_out(key_fields_, item));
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
    const bool unpriced = till.has_budget() && !spec_.cost_is_given() && !dearest_;
    if (unpriced && std::ranges::any_of(calls_, [](const Call& c) { return c.attempt != nullptr; }))
      return std::nullopt;
    if (const double expected = expected_cost(call, part); till.affords(expected)) {
      launch(call, part, expected);
    } else if (part.members.size() > 1 && !till.has_reservations()) {
      call.halve(part);
      std::ranges::stable_sort(call.parts, {}, [](const Call::Part& p) { return p.members[0]; });
    } else {
      return std::nullopt;
    }
  }
}

double CallQueue::expected_cost(const Call& call, const Call::Part& part) const {
  if (!spec_.cost_is_given() && !dearest_) return std::max(settings_.overhead, kUnpriced);
  double cost = settings_.overhead;
  for (const int member : part.members) {
    cost += spec_.cost_is_given() ? context_.till.given_cost(spec_, call.members[member].item->raw)
                                  : *dearest_;
  }
  return cost;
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
    if (!definition_.empty()) attempt->keys.push_back(member.key);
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
  const double seconds = done ? attempt->seconds : settings_.timeout;
  has_answered_ = has_answered_ || done;
  // A server goes on with a request that was given up, and may bill for it.
  for (Reply& reply : replies) {
    if (!has_reported_cost_ || !reply.failed() || seconds < kNearly * settings_.timeout) continue;
    reply.reports_cost = true;
    reply.charge.cost = std::max(reply.charge.cost, dearest_.value_or(0));
  }
  // Until a server has answered, it is not known whether its costs are seconds.
  const bool has_unit = has_answered_ || spec_.cost_is_given() ||
                        !port_.plugin().use().plugin->declares(RIFFLE_REMOTE);
  const double cost = has_unit ? price(*attempt, replies, seconds) : 0;
  call.seconds += seconds;
  call.own_cost += cost;
  context_.till.spend(cost + settings_.overhead);
  if (done) remember(*attempt, replies);
  const bool succeeded = note_success(*attempt, replies);
  const std::int64_t unsettled = call.unsettled() + std::ssize(replies);
  const double pause = call.take(std::move(replies), settings_, port_.takes_batches(), jitter_);
  if (!succeeded) failed_items_ += unsettled - call.unsettled();
  if (pause > 0) next_start_ = std::max(next_start_, after(Clock::now(), pause));
  if (!call.finished()) require_alive();
}

bool CallQueue::note_success(const Attempt& attempt, const std::vector<Reply>& replies) {
  for (std::size_t i = 0; i < replies.size(); ++i) {
    if (replies[i].failed()) last_error_ = replies[i].message;
    has_succeeded_ = has_succeeded_ || (!replies[i].failed() && !lacks_input(attempt.items[i]));
  }
  const bool any = !std::ranges::all_of(replies, &Reply::failed);
  failed_attempts_ += any ? 0 : 1;
  return any;
}

/// The attempt's cost without the overhead. Each reply gets an equal share.
double CallQueue::price(const Attempt& attempt, std::vector<Reply>& replies, double seconds) {
  double total = 0;
  for (std::size_t i = 0; i < replies.size(); ++i) {
    const Reply& reply = replies[i];
    const riffle_item& item = attempt.items[i].raw;
    const bool counts = reply.reports_cost && !spec_.cost_is_given();
    port_.require_valid(reply.charge.outcome, counts ? reply.charge.cost : 0, spec_, item.index);
    has_reported_cost_ = has_reported_cost_ || reply.reports_cost;
    if (spec_.cost_is_given()) {
      total += context_.till.given_cost(spec_, item);
    } else if (reply.reports_cost) {
      total += reply.charge.cost;
    }
  }
  if (spec_.cost_is_given() || has_reported_cost_) {
    context_.till.note_given();
  } else {
    total = seconds;
    context_.till.note_measured();
  }
  const double share = total / static_cast<double>(replies.size());
  for (Reply& reply : replies) {
    reply.charge.cost = share;
    reply.reports_cost = spec_.cost_is_given() || has_reported_cost_;
  }
  if (share > 0 || (!replies[0].failed() && !lacks_input(attempt.items[0])))
    dearest_ = std::max(dearest_.value_or(0), share);
  return total;
}

/// Such an item is false without any work, and so says nothing of the filter's price or health.
bool CallQueue::lacks_input(const ItemFields& item) const {
  return port_.fields() != nullptr && port_.fields()->misses_any(item);
}

void CallQueue::remember(const Attempt& attempt, const std::vector<Reply>& replies) {
  if (definition_.empty()) return;
  if (attempt.fields_used > key_fields_.size()) {
    definition_.clear();
    return context_.channel.warn(fmt::format(
        "\"{}\" reads a field that it had not looked up when it started, so it is not remembered",
        spec_.name));
  }
  std::vector<PaidResults::Entry> entries;
  for (std::size_t i = 0; i < attempt.keys.size(); ++i) {
    if (!replies[i].failed()) entries.push_back({&attempt.keys[i], &replies[i]});
  }
  context_.paid_results->keep(entries);
}

/// What comes too late for this run was still paid for.
void CallQueue::take_in_stragglers() {
  std::erase_if(stragglers_, [&](const std::shared_ptr<Attempt>& late) {
    if (!late->done) return false;
    context_.channel.throw_if_stopped();
    if (!late->fault) {
      price(*late, late->replies, late->seconds);
      remember(*late, late->replies);
    }
    return true;
  });
}

// ---- The end of a call

/// A call of one attempt is summed as a remembered one is, so that the two agree to the last digit.
double CallQueue::cost_of(const Call& call) const {
  double cost = call.attempts > 1 ? call.own_cost : 0;
  for (const Call::Member& member : call.members) {
    if (call.attempts > 1 && !member.remembered) continue;
    cost += spec_.cost_is_given() ? context_.till.given_cost(spec_, member.item->raw)
                                  : member.reply.charge.cost;
  }
  return cost + settings_.overhead * std::max(call.attempts, 1);
}

void CallQueue::deliver(Call& call) {
  const auto items = static_cast<double>(call.members.size());
  const double cost = cost_of(call);
  for (Call::Member& member : call.members) {
    Reply& reply = member.reply;
    ItemState& item = *member.item;
    item.result(port_.is_feature(), index_) = {item.raw.index,
                                               {reply.charge.outcome, cost / items}};
    if (port_.is_feature()) item.values[index_] = std::move(reply.value);
    if (call.wakes_items) context_.woken.push_back(&item);
    if (member.remembered) {
      failed_items_ = failed_attempts_ = 0;
      has_remembered_ = true;
    }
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
      const double cost = price(*attempt, attempt->replies, attempt->seconds);
      call.own_cost += cost;
      context_.till.spend(cost + settings_.overhead);
      remember(*attempt, attempt->replies);
    }
    if (call.attempts > 0) log(call, call.own_cost + settings_.overhead * call.attempts);
  }
  calls_.clear();
}

void CallQueue::require_alive() const {
  if (has_succeeded_ || context_.is_retrying || !spec_.calls) return;
  // Among remembered results, the calls that are left are those that failed before.
  const std::int64_t fewest = has_remembered_ ? kPatienceOnRepeat : kFewestFailures;
  if (failed_items_ < fewest || std::max(failed_items_, failed_attempts_) < kPatience) return;
  // Errors may come back sooner than results.
  const auto is_awaited = [](const Call& call) {
    return call.number < kPatience && call.attempts == 1 && call.attempt;
  };
  if (std::ranges::any_of(calls_, is_awaited)) return;
  throw std::runtime_error(
      fmt::format("\"{}\" failed on every one of its first {} items, so the run is stopped: {}",
                  spec_.name, failed_items_, last_error_));
}

}  // namespace riffle::host

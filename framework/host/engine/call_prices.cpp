#include "engine/call_prices.hpp"

namespace riffle::host {

double CallPrices::expected(const Call& call, const Call::Part& part) const {
  if (!is_known()) return std::max(settings_.overhead, kUnpriced);
  double cost = settings_.overhead;
  for (const int member : part.members) {
    cost += spec_.cost_is_given() ? till_.given_cost(spec_, call.members[member].item->raw)
                                  : dearest_.value_or(0);
  }
  return cost;
}

void CallPrices::charge(Call& call, const Attempt& attempt, std::vector<Reply>& replies,
                        double seconds, bool is_done) {
  constexpr double kNearly = 0.95;  // A plugin's own timeout may come just before the host's.
  has_answered_ = has_answered_ || is_done;
  // A server goes on with a request that was given up, and may bill for it.
  for (Reply& reply : replies) {
    if (!has_reported_cost_ || !reply.failed() || seconds < kNearly * settings_.timeout) continue;
    reply.reports_cost = true;
    reply.charge.cost = std::max(reply.charge.cost, dearest_.value_or(0));
  }
  // Until a server has answered, it is not known whether its costs are seconds.
  const bool has_unit = has_answered_ || spec_.cost_is_given() ||
                        !port_.plugin().use().plugin->declares(RIFFLE_REMOTE);
  const double cost = has_unit ? share_out(attempt, replies, seconds) : 0;
  call.seconds += seconds;
  call.own_cost += cost;
  till_.spend(cost + settings_.overhead);
}

double CallPrices::share_out(const Attempt& attempt, std::vector<Reply>& replies, double seconds) {
  double total = 0;
  for (std::size_t i = 0; i < replies.size(); ++i) {
    const Reply& reply = replies[i];
    const riffle_item& item = attempt.items[i].raw;
    const bool counts = reply.reports_cost && !spec_.cost_is_given();
    port_.require_valid(reply.charge.outcome, counts ? reply.charge.cost : 0, spec_, item.index);
    has_reported_cost_ = has_reported_cost_ || reply.reports_cost;
    if (spec_.cost_is_given()) {
      total += till_.given_cost(spec_, item);
    } else if (reply.reports_cost) {
      total += reply.charge.cost;
    }
  }
  if (spec_.cost_is_given() || has_reported_cost_) {
    till_.note_given();
  } else {
    total = seconds;
    till_.note_measured();
  }
  const double share = total / static_cast<double>(replies.size());
  for (Reply& reply : replies) {
    reply.charge.cost = share;
    reply.reports_cost = spec_.cost_is_given() || has_reported_cost_;
  }
  if (share > 0 || (!replies[0].failed() && !port_.lacks_input(attempt.items[0])))
    dearest_ = std::max(dearest_.value_or(0), share);
  return total;
}

void CallPrices::note_remembered(const Reply& reply) {
  spec_.cost_is_given() || reply.reports_cost ? till_.note_given() : till_.note_measured();
}

/// A call of one attempt is summed as a remembered one is, so that the two agree to the last digit.
double CallPrices::total(const Call& call) const {
  double cost = call.attempts > 1 ? call.own_cost : 0;
  for (const Call::Member& member : call.members) {
    if (call.attempts > 1 && !member.remembered) continue;
    cost += spec_.cost_is_given() ? till_.given_cost(spec_, member.item->raw)
                                  : member.reply.charge.cost;
  }
  return cost + settings_.overhead * std::max(call.attempts, 1);
}

}  // namespace riffle::host

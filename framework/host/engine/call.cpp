#include "engine/call.hpp"

namespace riffle::host {
namespace {

/// A server that asks for more pauses for one part, or for a longer one, has refused it.
constexpr int kMostPauses = 8;
constexpr double kLongestPause = 600;
constexpr double kLongestBackoff = 60;

}  // namespace

Call::Part& Call::next_part() { return *std::ranges::min_element(parts, {}, &Part::not_before); }

std::int64_t Call::unsettled() const {
  std::int64_t count = 0;
  for (const Part& part : parts) count += std::ssize(part.members);
  return count;
}

void Call::halve(Part& part) {
  const std::vector<int> whole = std::move(part.members);
  parts.erase(parts.begin() + (&part - parts.data()));
  add_halves(whole);
}

void Call::add_halves(const std::vector<int>& whole) {
  const auto middle = whole.begin() + std::ssize(whole) / 2;
  // Depth first, so that a filter that fails even on single items is soon found out.
  parts.insert(parts.begin(), {Part{.members = {whole.begin(), middle}, .is_split = true},
                               Part{.members = {middle, whole.end()}, .is_split = true}});
}

double Call::take(std::vector<Reply> replies, const CallSettings& settings, bool as_batch,
                  Random& jitter) {
  Part again = running;
  again.members.clear();
  double pause = kUnknown;
  for (std::size_t i = 0; i < replies.size(); ++i) {
    const Reply& reply = members[running.members[i]].reply = std::move(replies[i]);
    if (!reply.failed() || reply.pause() > kLongestPause) continue;
    again.members.push_back(running.members[i]);
    pause = std::fmax(pause, reply.pause());
  }
  if (again.members.empty()) return 0;

  const auto backoff = [&](int earlier) {
    const double doubled = std::min(std::ldexp(settings.backoff, earlier), kLongestBackoff);
    return std::max(doubled, settings.backoff) * (1 + jitter.uniform() / 4);
  };
  if (pause >= 0 && again.pauses < kMostPauses) {
    again.not_before = after(Clock::now(), pause > 0 ? pause : backoff(again.pauses));
    ++again.pauses;
    parts.push_back(std::move(again));
    return pause;
  }
  // A whole batch is retried before it is split, since an outage would fail every half too.
  const bool suspect = as_batch && replies.size() > 1 && again.members.size() == replies.size();
  if (again.retries < settings.retries && !(suspect && again.is_split)) {
    again.not_before = after(Clock::now(), backoff(again.retries++));
    parts.push_back(std::move(again));
  } else if (suspect && std::isnan(pause)) {
    add_halves(again.members);
  }
  return 0;
}

}  // namespace riffle::host

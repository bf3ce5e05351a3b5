// Whether a filter or feature has failed on every call, and so often that the run should stop.
#pragma once

#include <list>

#include "engine/call.hpp"

namespace riffle::host {

class CallHealth {
 public:
  explicit CallHealth(const FilterPort& port) : port_(port) {}

  /// Returns whether any reply is a result.
  bool note_replies(const Attempt& attempt, const std::vector<Reply>& replies) {
    for (std::size_t i = 0; i < replies.size(); ++i) {
      if (replies[i].failed()) last_error_ = replies[i].message;
      has_succeeded_ =
          has_succeeded_ || (!replies[i].failed() && !port_.lacks_input(attempt.items[i]));
    }
    const bool any = !std::ranges::all_of(replies, &Reply::failed);
    failed_attempts_ += any ? 0 : 1;
    return any;
  }
  void note_given_up(std::int64_t items) { failed_items_ += items; }
  void note_remembered() {
    failed_items_ = failed_attempts_ = 0;
    has_remembered_ = true;
  }

  void require_alive(const Chargeable& spec, const std::list<Call>& open_calls) const {
    if (has_succeeded_) return;
    // Among remembered results, the calls that are left are those that failed before.
    const std::int64_t fewest = has_remembered_ ? kPatienceOnRepeat : kFewestFailures;
    if (failed_items_ < fewest || std::max(failed_items_, failed_attempts_) < kPatience) return;
    // Errors may come back sooner than results.
    const auto is_awaited = [](const Call& call) {
      return call.number < kPatience && call.attempts == 1 && call.attempt;
    };
    if (std::ranges::any_of(open_calls, is_awaited)) return;
    throw std::runtime_error(
        fmt::format("\"{}\" failed on every one of its first {} items, so the run is stopped: {}",
                    spec.name, failed_items_, last_error_));
  }

 private:
  /// It is given up after this many failed items, or as many failed attempts on at least the
  /// fewest.
  static constexpr std::int64_t kPatience = 20;
  static constexpr std::int64_t kFewestFailures = 5;
  static constexpr std::int64_t kPatienceOnRepeat = 100;

  const FilterPort& port_;
  bool has_remembered_ = false;
  bool has_succeeded_ = false;
  std::int64_t failed_items_ = 0;
  std::int64_t failed_attempts_ = 0;
  std::string last_error_;
};

}  // namespace riffle::host

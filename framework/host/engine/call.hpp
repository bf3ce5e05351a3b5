// One batch as it was sent: which of its items are still to be tried, together or apart, and when.
#pragma once

#include <riffle/random.hpp>

#include "engine/item_state.hpp"
#include "engine/lanes.hpp"

namespace riffle::host {

struct Call {
  struct Member {
    ItemState* item;
    std::string key{};
    Reply reply{};
    bool remembered = false;
  };
  /// Members that are tried together.
  struct Part {
    std::vector<int> members;
    int retries = 0;
    int pauses = 0;
    bool is_split = false;
    Clock::time_point not_before{};
  };

  bool finished() const { return parts.empty() && !attempt; }
  /// The members that are still to be tried.
  std::int64_t unsettled() const;
  /// The part that is due first.
  Part& next_part();
  /// Replaces that part by its halves.
  void halve(Part& part);
  /// Takes the replies to `running`, and plans what is to be tried again. Returns the seconds for
  /// which a server asked to be left alone.
  double take(std::vector<Reply> replies, const CallSettings& settings, bool as_batch,
              Random& jitter);

  std::int64_t number = 0;  ///< among its filter's
  bool wakes_items = true;
  std::vector<Member> members;
  std::vector<Part> parts;
  Part running;
  std::shared_ptr<Attempt> attempt;
  double reserved = 0;
  // Sums over the attempts.
  int attempts = 0;
  double seconds = 0;
  double own_cost = 0;  ///< without the overhead

 private:
  void add_halves(const std::vector<int>& whole);
};

}  // namespace riffle::host

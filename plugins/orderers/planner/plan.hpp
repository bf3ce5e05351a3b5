// The plan: a cheap cover of the open queries at prices c / (1 - s), kept from item to item and
// repaired after each surprise.
#pragma once

#include <algorithm>
#include <cmath>
#include <common/cover.hpp>
#include <cstdint>
#include <riffle/run.hpp>
#include <utility>
#include <vector>

#include "plan_memory.hpp"
#include "prospects.hpp"
#include "ranking.hpp"

namespace riffle::planner {

class Plan {
 public:
  Plan(Run& run, const Prospects& prospects, const Ranking& ranking)
      : run_(run), prospects_(prospects), ranking_(ranking), cover_(run, prospects.safe_yields()) {}

  /// Whether there is a plan for this item, and nothing has upset it.
  bool holds() const { return begun_ && !upset_; }

  void drop() {
    begun_ = false;
    outcomes_ = 0;
  }
  void note_revision(int filter) {
    if (!begun_ || !cover_.members().contains(filter)) return;
    if (!run_.is_pending(filter)) cover_.remove(filter);  // Its guard has blocked it.
    upset_ = true;
  }
  void close(int query) {
    if (begun_) cover_.close(query);
  }
  void retire(const Evaluation& evaluation) {
    outcomes_ ^= PlanMemory::key_of(evaluation);
    if (!begun_ || !cover_.members().contains(evaluation.filter)) return;
    cover_.remove(evaluation.filter);
    upset_ |= !cover_.complete();
  }

  /// The member to evaluate next, after a search of at most so many steps if one is due.
  int next(std::int64_t steps) {
    if (!std::exchange(begun_, true)) {
      begin(steps);
    } else if (upset_) {
      const auto size = std::ssize(cover_.members().values()) + 1;
      improve(std::min(steps, steps * size * size / kFullSearch));
    }
    return most_urgent();
  }

 private:
  static constexpr std::int64_t kFullSearch =
      60;  ///< a cover's size, squared, that earns every step
  /// In flight an item is planned anew after each wait, so its budget is spread over about so many.
  static constexpr std::int64_t kResumptions = 8;
  static constexpr double kRestless = 0.15;
  static constexpr double kBetter = 0.99;  ///< of its price before a search
  static constexpr std::size_t kCompared = 32;

  /// At an item's start the last item's plan is nearly right.
  void begin(std::int64_t steps) {
    cover_.reset([&](int query) { return ranking_.weight(query); });
    if (run_.evaluations().empty()) {
      for (const int filter : kept_) {
        if (run_.is_pending(filter) && run_.open_queries(filter) > 0) cover_.add(filter);
      }
      improve(steps);
    } else {
      cover_.repair();
      cover_.consider(kept_);
      improve(run_.in_flight() > 1 ? steps / kResumptions : steps);
    }
    // The plan for an item that resumes is no start for a new one.
    if (run_.in_flight() > 1 && !run_.evaluations().empty()) return;
    kept_.assign(cover_.members().values().begin(), cover_.members().values().end());
  }

  void improve(std::int64_t steps) {
    upset_ = false;
    const std::span<const int> known = memory_.recall(outcomes_);
    const bool recalls = !known.empty() && !run_.evaluations().empty();
    // While the estimates swing from item to item, no plan stays good.
    if (ranking_.restlessness() < kRestless && !memory_.is_due(outcomes_)) {
      recalls ? cover_.adopt(known) : cover_.repair();
      return memory_.rest(outcomes_);
    }
    cover_.repair();
    if (recalls) cover_.consider(known);
    const double before = price();
    cover_.search(steps);
    memory_.store(outcomes_, cover_.members().values(), price() < kBetter * before);
  }

  /// Of the members that a search may have changed.
  double price() const {
    double total = 0;
    for (const int filter : cover_.members().latest(kCompared))
      total += 1 / prospects_.safe_yields()[filter];
    return total;
  }

  /// First come the members that are good in any plan, that much depends on, and that may well be
  /// true: an early surprise leaves the repair most freedom.
  int most_urgent() const {
    int best = kNone;
    double most = -1;
    for (const int filter : cover_.members().latest(kCompared)) {
      const double score = ranking_.score(filter);
      const double urgency =
          score * score * cover_.sole_queries(filter) * std::sqrt(prospects_.pass(filter) + 0.02);
      if (urgency > most && cover_.sole_queries(filter) > 0) {
        best = filter;
        most = urgency;
      }
    }
    return best;
  }

  Run& run_;
  const Prospects& prospects_;
  const Ranking& ranking_;
  common::Cover cover_;
  PlanMemory memory_;
  std::vector<int> kept_;
  std::uint64_t outcomes_ = 0;
  bool begun_ = false;
  bool upset_ = false;
};

}  // namespace riffle::planner

// The best cover found so far after each set of outcomes. The same surprises recur, so a search
// that resumes from the last one's result goes much further than its budget, and is seldom needed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <riffle/run.hpp>
#include <span>
#include <vector>

namespace riffle::planner {

class PlanMemory {
 public:
  /// The outcomes so far, in any order, are the XOR of their keys.
  static std::uint64_t key_of(const Evaluation& evaluation) {
    return Random(evaluation.outcome == Outcome::False ? ~evaluation.filter : evaluation.filter)
        .bits();
  }

  /// Empty if there is none.
  std::span<const int> recall(std::uint64_t key) const {
    const Slot& slot = slots_[key % kSlots];
    return std::span(slot.filters).first(slot.key == key ? slot.size : 0);
  }

  /// Whether to search now. Each search that finds nothing better earns a longer rest.
  bool is_due(std::uint64_t key) const {
    const Slot& slot = slots_[key % kSlots];
    return slot.key != key || slot.rested >= slot.rest;
  }
  void rest(std::uint64_t key) { ++slots_[key % kSlots].rested; }

  void store(std::uint64_t key, std::span<const int> plan, bool improved) {
    if (plan.size() > kLongest) return;
    Slot& slot = slots_[key % kSlots];
    const int rest = improved ? slot.rest / 2 : std::min(2 * slot.rest + 1, kLongestRest);
    slot.rest = slot.key == key ? rest : 0;
    slot.rested = 0;
    slot.key = key;
    slot.size = plan.size();
    std::ranges::copy(plan, slot.filters.begin());
  }

 private:
  static constexpr std::size_t kSlots = 4096;
  static constexpr std::size_t kLongest = 28;  ///< a longer plan meets too many surprises to recur
  static constexpr int kLongestRest = 10;

  struct Slot {
    std::uint64_t key = 0;
    int rest = 0;  ///< visits between searches
    int rested = 0;
    std::size_t size = 0;
    std::array<int, kLongest> filters{};
  };

  std::vector<Slot> slots_{kSlots};
};

}  // namespace riffle::planner

// The hooks that orderers, monitors, updaters and gates share. Within a hook the host calls the
// orderer, then the monitors as listed, then the updater, then the gate.
#pragma once

#include <type_traits>
#include <vector>

#include "riffle/plugin.hpp"
#include "riffle/run.hpp"

namespace riffle {

class Strategy : public Plugin {
 public:
  using RoleContext = Run;

  /// Before any work. Throw BadInput here to refuse the problem or a mix of parameters.
  virtual void check(Run& /*run*/) {}
  /// Before the first item, with the starting estimates in place.
  virtual void start(Run& /*run*/) {}
  virtual void item_begins(Run& /*run*/) {}
  /// For a plugin that interleaves: the hooks that follow are for an item that had been set aside.
  virtual void item_resumes(Run& /*run*/) {}
  /// After each evaluation, whoever chose it.
  virtual void outcome_arrives(Run& /*run*/, const Evaluation& /*evaluation*/) {}
  /// After the answer and the probes. Items end in the order in which they began.
  virtual void item_ends(Run& /*run*/) {}
  /// After the last item.
  virtual void finish(Run& /*run*/) {}

  template <class T>
  static const riffle_strategy_functions* functions() {
    using Self = detail::Instance<T>;
    static constexpr riffle_strategy_functions table = [] {
      riffle_strategy_functions hooks{};
      hooks.size = sizeof hooks;
      hooks.check = [](void* self) { Self::call(self, [](auto& p, Run& run) { p.check(run); }); };
      hooks.start = [](void* self) { Self::call(self, [](auto& p, Run& run) { p.start(run); }); };
      hooks.item_begins = [](void* self) {
        Self::call(self, [](auto& p, Run& run) { p.item_begins(run); });
      };
      hooks.item_resumes = [](void* self) {
        Self::call(self, [](auto& p, Run& run) { p.item_resumes(run); });
      };
      hooks.item_ends = [](void* self) {
        Self::call(self, [](auto& p, Run& run) { p.item_ends(run); });
      };
      hooks.finish = [](void* self) { Self::call(self, [](auto& p, Run& run) { p.finish(run); }); };
      // This one runs for every evaluation, so it is left out unless the plugin overrides it.
      if constexpr (!requires {
                      requires std::is_same_v<decltype(&T::outcome_arrives),
                                              decltype(&Strategy::outcome_arrives)>;
                    }) {
        hooks.outcome_arrives = [](void* self, const riffle_evaluation* raw) {
          Self::call(self, [raw](auto& p, Run& run) { p.outcome_arrives(run, Evaluation(*raw)); });
        };
      }
      if constexpr (T::kRole == RIFFLE_GATE) {
        hooks.chance = [](void* self, std::int32_t query) {
          return Self::call(self, [query](auto& p, Run& run) { return p.chance(run, query); });
        };
      } else if constexpr (T::kRole != RIFFLE_MONITOR) {
        hooks.pick = [](void* self) {
          return Self::call(self, [](auto& p, Run& run) { return p.pick(run); });
        };
        hooks.probe = [](void* self) {
          return Self::call(self, [](auto& p, Run& run) { return p.probe(run); });
        };
      }
      return hooks;
    }();
    return &table;
  }
};

/// A T for each item in flight. It passes to a later item as it is, so set it in item_begins.
template <class T>
class PerItem {
 public:
  T& operator[](const Run& run) {
    const auto slot = static_cast<std::size_t>(run.slot());
    if (slot >= values_.size()) values_.resize(slot + 1);
    return values_[slot].value;
  }

 private:
  struct Slot {  // std::vector<bool> has no references
    T value{};
  };
  std::vector<Slot> values_;
};

}  // namespace riffle

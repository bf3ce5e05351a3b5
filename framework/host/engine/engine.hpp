// The items in flight, and each one's way: picks, probes, signals and the updater's turn.
#pragma once

#include <boost/circular_buffer.hpp>
#include <deque>
#include <optional>
#include <vector>

#include "engine/ledger.hpp"
#include "engine/promise_keeper.hpp"
#include "engine/strategist.hpp"

namespace riffle::host {

class Engine {
 public:
  explicit Engine(Books& books);

  /// Before a gate is added.
  void keep_promise(const PromiseSettings& promise, std::int64_t seed) {
    keeper_.emplace(promise, seed, books_);
  }
  /// Add the orderer, then the monitors, then any updater and gate. Each may refuse the problem.
  void add_strategist(Instance& plugin, const std::vector<int>& visible_columns);

  void start();
  /// From now on every filter and feature is evaluated on every item, and no strategy is asked.
  void evaluate_everything();

  /// Whether a query may not apply to an item.
  bool selects_queries() const;
  int flying() const { return static_cast<int>(flying_.size()); }
  bool has_room() const;
  /// Needs room. Work on the item begins in next_decided().
  ItemState& admit(Arrival arrival);
  /// Takes every item as far as it goes without waiting. Returns the oldest if it has ended, which
  /// lasts until the next call; otherwise null.
  ItemState* next_decided();
  /// In arrival order, whatever the order in which the items were decided.
  void record(const ItemRecord& item);
  /// Whether the next item to be admitted is one of calibration.
  bool calibrating() const { return admitted_ < books_.state.calibration_items; }
  /// When a walk ends: gives up the items in flight, and emits their open calls.
  void ground();
  /// After the last item.
  void finish();
  /// Emits the last, partial window. Also for a run that failed.
  void close() { ledger_.close_window(true); }

  Books& books() { return books_; }
  const Books& books() const { return books_; }
  const Ledger& ledger() const { return ledger_; }
  const std::deque<Strategist>& strategists() const { return strategists_; }
  /// Empty without a promise.
  const std::optional<PromiseKeeper>& keeper() const { return keeper_; }

 private:
  using Hook = void (*riffle_strategy_functions::*)(void*);
  using Audience = std::vector<Strategist*>;

  static void call_all(const Audience& audience, Hook hook);
  bool affords_another() const;
  void list_applicable(ItemState& item) const;
  void adopt_calibration();
  void turn_to(ItemState& item);
  void turn_away();
  void advance(ItemState& item);
  bool take_steps(ItemState& item);
  bool pick_until_decided(ItemState& item);
  bool take_probes(ItemState& item, Strategist& asker);
  bool answer_withdrawn(ItemState& item);
  void reopen_answered();
  bool evaluate_all(ItemState& item);
  bool evaluate_after_guards(ItemState& item, int filter, std::uint8_t purpose, int plugin);
  bool evaluate(ItemState& item, int filter, std::uint8_t purpose, int plugin);
  void replay(ItemState& item);

  Books& books_;
  Ledger ledger_;
  WholeGraph whole_graph_;

  std::deque<ItemState> slots_;
  std::vector<ItemState*> vacant_;
  boost::circular_buffer<ItemState*> flying_;  ///< the oldest first
  ItemState* newcomer_ = nullptr;
  ItemState* leaving_ = nullptr;
  std::int64_t admitted_ = 0;
  std::int64_t last_heard_of_ = RIFFLE_NONE;  ///< the item of the strategy's last hook

  std::deque<Strategist> strategists_;
  Audience everyone_;
  Audience live_;  ///< those that hear of an item as it goes, the gate aside
  Audience late_;  ///< those that hear all of it at its end, since they cannot interleave
  Audience live_listeners_;
  Audience late_listeners_;
  Strategist* orderer_ = nullptr;
  Strategist* updater_ = nullptr;
  Strategist* gate_ = nullptr;
  std::optional<PromiseKeeper> keeper_;
  bool updater_is_late_ = false;
  std::vector<int> untested_features_;
  bool exhaustive_ = false;
  bool strategy_began_ = false;
};

}  // namespace riffle::host

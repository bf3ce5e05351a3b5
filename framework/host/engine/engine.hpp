// One item's way: picks, probes, signals and the updater's turn.
#pragma once

#include <deque>
#include <vector>

#include "engine/ledger.hpp"
#include "engine/strategist.hpp"

namespace riffle::host {

class Engine {
 public:
  explicit Engine(Books& books);

  /// Add the orderer, then the monitors, then any updater. Each may refuse the problem.
  void add_strategist(Instance& plugin, const std::vector<int>& visible_columns);

  void start();
  /// From now on every filter is evaluated on every item, as in calibration, and no strategy is
  /// asked.
  void evaluate_everything() { exhaustive_ = true; }
  /// What it returns lasts until the next call.
  ItemState& decide(const riffle_item& arrival);
  /// In arrival order, whatever the order in which the items were decided.
  void record(const ItemRecord& item);
  bool calibrating() const { return ledger_.items() < books_.state.calibration_items; }
  /// After the last item.
  void finish();
  /// Emits the last, partial window. Also for a run that failed.
  void close() { ledger_.close_window(true); }

  const Books& books() const { return books_; }
  const Ledger& ledger() const { return ledger_; }
  const std::deque<Strategist>& strategists() const { return strategists_; }

 private:
  using Hook = void (*riffle_strategy_functions::*)(void*);

  void call_all(Hook hook);
  void adopt_calibration();
  void pick_until_decided(ItemState& item);
  void take_probes(ItemState& item, Strategist& asker);
  void evaluate_after_guards(ItemState& item, int filter, std::uint8_t purpose, int plugin);
  void evaluate(ItemState& item, int filter, std::uint8_t purpose, int plugin);

  Books& books_;
  Ledger ledger_;
  WholeGraph whole_graph_;
  ItemState item_;
  std::deque<Strategist> strategists_;
  std::vector<Strategist*> outcome_listeners_;
  Strategist* orderer_ = nullptr;
  Strategist* updater_ = nullptr;
  bool exhaustive_ = false;
  bool strategy_began_ = false;
};

}  // namespace riffle::host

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
  void answer(const riffle_item& item) { record(decide(item)); }
  /// The two halves of answer(). Under [overload] items are decided in the shedder's order, and
  /// recorded in arrival order. The views last until the next item is decided.
  ItemRecord decide(const riffle_item& item);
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
  void pick_until_decided();
  void take_probes(Strategist& asker);
  void evaluate_after_guards(int filter, std::uint8_t purpose, int plugin);
  void evaluate(int filter, std::uint8_t purpose, int plugin);

  Books& books_;
  Ledger ledger_;
  std::deque<Strategist> strategists_;
  std::vector<Strategist*> outcome_listeners_;
  Strategist* orderer_ = nullptr;
  Strategist* updater_ = nullptr;
  bool strategy_began_ = false;
};

}  // namespace riffle::host

// What the engine keeps about the run, and the view of it and of one item that strategies read.
#pragma once

#include <vector>

#include "engine/estimates.hpp"
#include "engine/evaluator.hpp"

namespace riffle::host {

struct Books : private boost::noncopyable {
  Books(const Problem& problem, const Stream& stream, Evaluator& evaluator, Channel& channel,
        const Experiment& experiment);

  /// Points the state at this item, until another is shown.
  void show(ItemState& item);
  ItemState& shown() { return *shown_; }
  /// Evaluates and charges a pending filter of the item shown, whose guards were true.
  const riffle_evaluation& evaluate(ItemState& item, int filter, std::uint8_t purpose, int plugin);
  /// These two add to the item shown.
  const riffle_evaluation& enter(ItemState& item, const riffle_evaluation& evaluation);
  void add_signal(const riffle_signal& signal);

  const Problem& problem;
  const Stream& stream;
  Evaluator& evaluator;
  Channel& channel;
  Estimates estimates;
  riffle_state state{};
  /// The item shown, while strategies work on it. Between items it is null, and no field can be
  /// read.
  const ItemFields* current = nullptr;
  /// For each filter, the items to which none of its queries applied.
  std::vector<std::int64_t> inapplicable;
  bool open_edges_are_read = false;

 private:
  ItemState* shown_ = nullptr;
  std::vector<const char*> filter_names_;
  std::vector<const char*> query_names_;
  std::vector<const char*> feature_names_;
  double total_cost_ = 0;
};

}  // namespace riffle::host

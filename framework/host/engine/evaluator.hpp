// Runs filters and features on an item, each at most once, and says what they cost.
#pragma once

#include <vector>

#include "engine/item_state.hpp"
#include "engine/stream.hpp"

namespace riffle::host {

class Evaluator {
 public:
  Evaluator(const Problem& problem, const Stream& stream, Channel& channel);

  /// Binds the next feature or filter of the problem to its plugin. The workload's come first, and
  /// are bound already.
  void add_feature(Instance& plugin);
  void add_filter(Instance& plugin);
  /// Lets the plugins do their slow set-up.
  void start();

  /// The filter's outcome and own cost. Its features are computed first, and not included. If one
  /// of them fails, it does not run, and costs nothing.
  Charge filter(ItemState& item, int index);
  Charge feature(ItemState& item, int index);
  /// The item that a plugin is being run on, whose fields it may read; otherwise null.
  ItemState* const& subject() const { return subject_; }

  bool has_measured() const { return has_measured_; }
  /// Whether every cost so far came from the clock: none is stated, in a column or reported.
  bool costs_are_seconds() const { return has_measured_ && !any_cost_is_given_; }

 private:
  struct Work {
    Instance* plugin = nullptr;  ///< null for the workload's own
    riffle_filter_functions functions{};
    bool warned = false;
  };

  Charge run(ItemState& item, int index, bool is_feature);
  double column_cost(const Chargeable& spec, const riffle_item& item) const;

  const Problem& problem_;
  const Stream& stream_;
  Channel& channel_;
  std::vector<Work> features_;
  std::vector<Work> filters_;
  ItemState* subject_ = nullptr;
  bool has_measured_ = false;
  bool any_cost_is_given_ = false;
};

}  // namespace riffle::host

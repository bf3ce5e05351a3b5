// Runs filters and features on an item, each at most once, and says what they cost.
#pragma once

#include <deque>

#include "engine/dispatcher.hpp"
#include "experiment/experiment.hpp"

namespace riffle::host {

class Evaluator {
 public:
  Evaluator(const Experiment& experiment, const Problem& problem, const Stream& stream,
            Channel& channel);

  /// Opens the plugin of the problem's last feature or filter. The workload's come first, and are
  /// bound already. Returns the features that the filter tests.
  void add_feature(Instance& plugin);
  std::vector<std::int32_t> add_filter(Instance& plugin);
  /// Lets the plugins do their slow set-up.
  void start();

  /// Whether filter() can be answered without waiting. If not, the item is in a queue, or the
  /// budget holds it back. Ask again when it is woken.
  bool obtain_filter(ItemState& item, int index) { return !may_wait_ || obtain_all(item, index); }
  bool obtain_feature(ItemState& item, int index) { return obtain(item, features_[index]); }
  /// The filter's outcome and own cost. Its features are computed first, and not included. If one
  /// of them fails, it does not run, and costs nothing.
  Charge filter(ItemState& item, int index);
  Charge feature(ItemState& item, int index);

  /// Whether its results are worth keeping, and its errors worth another attempt.
  bool is_costly(bool is_feature, int index) const;

  Till& till() { return till_; }
  const Till& till() const { return till_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  const Dispatcher& dispatcher() const { return dispatcher_; }

 private:
  /// It repeats what each evaluation needs of the port and the spec, which are too large for
  /// thousands of them to stay in the cache.
  struct Work {
    FilterPort* port;
    int index;
    bool is_feature = port->is_feature();
    bool is_simulated = false;  ///< the workload's own, at a stated cost
    bool may_hang = true;
    bool warned = false;
    double stated_cost = 0;
    double dearest = kUnpriced;
    CallQueue* queue = nullptr;
  };

  bool obtain_all(ItemState& item, int filter);
  bool obtain(ItemState& item, Work& work);
  bool affords(const ItemState& item, const Work& work);
  void run_or_call(ItemState& item, Work& work);
  void run(ItemState& item, Work& work);
  double run_through_port(const ItemState& item, Work& work, riffle_result& result);
  void note_error(const ItemState& item, Work& work, const riffle_result& result);

  const Experiment& experiment_;
  const Problem& problem_;
  const Stream& stream_;
  Channel& channel_;
  Till till_;
  std::deque<FilterPort> ports_;
  Dispatcher dispatcher_;
  std::vector<Work> features_;
  std::vector<Work> filters_;
  bool may_wait_ = false;
};

}  // namespace riffle::host

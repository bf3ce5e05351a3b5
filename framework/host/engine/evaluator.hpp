// Runs filters and features on the current item, each at most once, and says what they cost.
#pragma once

#include <string>
#include <vector>

#include "engine/stream.hpp"

namespace riffle::host {

class Evaluator {
 public:
  struct Charge {
    std::uint8_t outcome = RIFFLE_ERROR;
    double cost = 0;
  };

  Evaluator(const Problem& problem, const Stream& stream, Channel& channel);

  /// Binds the next feature or filter of the problem to its plugin. The workload's come first, and
  /// are bound already.
  void add_feature(Instance& plugin);
  void add_filter(Instance& plugin);
  /// Lets the plugins do their slow set-up.
  void start();

  void begin(const riffle_item& item) { item_ = item; }
  const riffle_item& item() const { return item_; }

  /// The filter's outcome and own cost. Its features are computed first, and not included.
  Charge filter(int index);
  Charge feature(int index);
  bool has_run(int filter) const { return filters_[filter].done_for == item_.index; }
  /// Of a feature that was computed for this item.
  riffle_value feature_value(int index) const { return features_[index].value; }

  bool has_measured() const { return has_measured_; }
  /// Whether a plugin has said what an evaluation cost, as a replay does.
  bool has_reported() const { return has_reported_; }

 private:
  struct Work {
    Instance* plugin = nullptr;  ///< null for the workload's own
    riffle_filter_functions functions{};
    std::int64_t done_for = -1;
    Charge charge;
    bool warned = false;
    riffle_value value{};
    std::string bytes;
  };

  static Work bound_to(Instance& plugin);
  void run(Work& work, const Chargeable& spec, int index, bool is_feature);
  double column_cost(const Chargeable& spec) const;

  const Problem& problem_;
  const Stream& stream_;
  Channel& channel_;
  std::vector<Work> features_;
  std::vector<Work> filters_;
  riffle_item item_{};
  bool has_measured_ = false;
  bool has_reported_ = false;
};

}  // namespace riffle::host

// What A-Greedy and its variants share: sampling dropped items, running averages of cost, and the
// comparison with slack alpha. Each variant says what to probe and what to do with the outcomes.
#pragma once

#include <common/pipeline_orderer.hpp>
#include <common/profile.hpp>
#include <common/running_mean.hpp>
#include <vector>

namespace riffle::common {

class ProfilingOrderer : public PipelineOrderer {
 public:
  void start(Run& run) override {
    PipelineOrderer::start(run);
    costs_.resize(run.filter_count());
  }

  void item_begins(Run& run) override {
    PipelineOrderer::item_begins(run);
    // One draw for all queries, so that those that drop the item share their probes.
    profiling_[run] = run.random().chance(probability_);
    probed_query_[run] = 0;
  }

  int probe(Run& run) final {
    if (!profiling_[run]) return kNone;
    for (int& query = probed_query_[run]; query < run.query_count(); ++query) {
      if (run.answer(query) != Outcome::False) continue;
      if (const int filter = unprofiled(run, pipelines()[query]); filter != kNone) return filter;
    }
    return kNone;
  }

  void item_ends(Run& run) final {
    for (const Evaluation evaluation : run.evaluations()) {
      costs_[evaluation.filter].add(evaluation.own_cost, cost_memory_);
    }
    if (!profiling_[run]) return;
    for (Pipeline& pipeline : pipelines()) {
      if (run.answer(pipeline.query()) != Outcome::False) continue;
      // Its order may have changed while the item was in flight.
      if (unprofiled(run, pipeline) != kNone) continue;
      ProfileTuple tuple(pipeline.size());
      for (int member = 0; member < pipeline.size(); ++member) {
        tuple[member] = run.outcome(pipeline.filter_of(member)) == Outcome::False;
      }
      if (std::ranges::count(tuple, true) > 0) learn(run, pipeline, std::move(tuple));
    }
  }

 protected:
  struct Positions {
    int first = 0;
    int stop = 0;
  };

  /// What a profile tuple needs beyond the filter that dropped the item; by default, all.
  virtual Positions positions_to_profile(const Pipeline& pipeline, int dropped_at) const {
    return {dropped_at + 1, pipeline.size()};
  }
  /// Takes a profile tuple, and corrects the order.
  virtual void learn(Run& run, Pipeline& pipeline, ProfileTuple tuple) = 0;

  void declare_profiling(Declaration& plugin) {
    plugin.citation = "Babu, Motwani, Munagala, Nishizawa and Widom, SIGMOD 2004";
    plugin.param("probability", probability_, "The chance that a dropped item is profiled")
        .within(0, 1);
    plugin.param("window", window_, "Profile tuples kept for each query").within(1, 10'000'000);
    plugin.param("min_profiles", min_profiles_, "The fewest tuples on which an order is corrected")
        .at_least(1);
    plugin.param("alpha", alpha_, "The slack of the invariant; 1 corrects the smallest violation")
        .above(0)
        .at_most(1);
    plugin.param("cost_memory", cost_memory_, "Evaluations in a filter's running average of cost")
        .at_least(1);
    declare_start(plugin);
  }

  int window() const { return window_; }
  int min_profiles() const { return std::min(min_profiles_, window_); }
  double alpha() const { return alpha_; }

  /// The slides' a, as cost(member, position).
  auto average_costs(const Run& run, const Pipeline& pipeline) const {
    return [this, &run, &pipeline](int member, int position) {
      const int filter = pipeline.filter_of(member);
      const double own_cost = costs_[filter].value_or(run.own_cost(filter));
      return cost_at(run, pipeline, filter, position, own_cost);
    };
  }

  void log_correction(const Run& run, const Pipeline& pipeline, const Violation& violation) {
    log_reordering(run, pipeline, violation.challenger, violation.holder);
  }

 private:
  /// A filter whose outcome the query's tuple still needs.
  int unprofiled(const Run& run, const Pipeline& pipeline) const {
    // Another query's filter may have settled this one before its own order got that far.
    const int dropped_at = first_drop(run, pipeline);
    if (run.is_pending(pipeline.filter_at(dropped_at))) return pipeline.filter_at(dropped_at);
    const auto [first, stop] = positions_to_profile(pipeline, dropped_at);
    for (int position = first; position < std::min(stop, pipeline.size()); ++position) {
      if (run.is_pending(pipeline.filter_at(position))) return pipeline.filter_at(position);
    }
    return kNone;
  }

  /// The first position whose filter dropped the item, or may yet do so. A formula can be false
  /// without one, and then it is the last.
  static int first_drop(const Run& run, const Pipeline& pipeline) {
    int position = 0;
    while (position + 1 < pipeline.size() &&
           run.outcome(pipeline.filter_at(position)) != Outcome::False &&
           !run.is_pending(pipeline.filter_at(position))) {
      ++position;
    }
    return position;
  }

  double probability_ = 0.01;
  int window_ = 1000;
  int min_profiles_ = 30;
  double alpha_ = 0.9;
  int cost_memory_ = 100;

  std::vector<RunningMean> costs_;
  PerItem<bool> profiling_;
  PerItem<int> probed_query_;
};

}  // namespace riffle::common

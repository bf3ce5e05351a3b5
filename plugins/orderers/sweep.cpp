// Sweep: A-Greedy one column at a time. A stage profiles only the filter at position j, and ends by
// moving it to the first position where it violates the invariant. j rotates over 2, ..., n.
#include <algorithm>
#include <common/profiling_orderer.hpp>
#include <optional>
#include <vector>

namespace riffle::common {
namespace {

class Sweep : public ProfilingOrderer {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "A-Greedy that profiles one position at a time, with one probe for a tuple";
    plugin.interleaves = true;
    declare_profiling(plugin);
    plugin
        .param("stage", stage_length_,
               "Profile tuples in a stage; by default a whole sweep takes one window")
        .at_least(1);
  }

  void start(Run& run) override {
    ProfilingOrderer::start(run);
    stages_.resize(pipelines().size(), Stage(1));
  }

 private:
  struct Stage {
    explicit Stage(int j) : j(j), diagonal(j), column(j) {}

    int j;
    int tuples = 0;
    std::vector<int> diagonal;  ///< V[i, i] for i < j
    std::vector<int> column;    ///< V[i, j]
  };

  Positions positions_to_profile(const Pipeline& pipeline, int dropped_at) const override {
    const int j = stages_[pipeline.query()].j;
    return dropped_at < j ? Positions{j, j + 1} : Positions{};
  }

  void learn(Run& run, Pipeline& pipeline, ProfileTuple tuple) override {
    const int stages = pipeline.size() - 1;
    if (stages == 0) return;
    Stage& stage = stages_[pipeline.query()];
    const int dropper = dropped_at(pipeline, tuple);
    if (dropper < stage.j) ++stage.diagonal[dropper];
    if (tuple[pipeline.member_at(stage.j)]) {
      for (int i = 0; i <= dropper && i < stage.j; ++i) ++stage.column[i];
    }
    if (++stage.tuples < stage_length_.value_or(std::max(window() / stages, min_profiles())))
      return;
    correct(run, pipeline, stage);
    stage = Stage(stage.j % stages + 1);
  }

  void correct(const Run& run, Pipeline& pipeline, const Stage& stage) {
    const auto cost = average_costs(run, pipeline);
    const auto rate = [&](int member, int i) {
      const bool holds = member == pipeline.member_at(i);
      return drop_rate(holds ? stage.diagonal[i] : stage.column[i], cost(member, i));
    };
    for (int i = 0; i < stage.j; ++i) {
      if (const auto found = violation(pipeline, i, stage.j, alpha(), rate)) {
        pipeline.promote(stage.j, i);
        return log_correction(run, pipeline, *found);
      }
    }
  }

  std::optional<int> stage_length_;

  std::vector<Stage> stages_;
};

}  // namespace
}  // namespace riffle::common

RIFFLE_PLUGIN(riffle::common::Sweep, "sweep")

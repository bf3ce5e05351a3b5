// The rule of DuckDB's adaptive filter: now and then swap two neighbours for a few batches, and
// keep the swap if it was cheaper. A swap that failed is tried half as often afterwards.
#include <algorithm>
#include <common/pipeline_orderer.hpp>
#include <cstdint>
#include <vector>

namespace riffle::common {
namespace {

class DuckDbSwap : public PipelineOrderer {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "Tries swaps of neighbours, and keeps those that lower the cost";
    plugin.citation = "DuckDB's AdaptiveFilter";
    plugin.interleaves = true;
    plugin.param("batch", batch_, "Items in a batch, counting those that the query ran on")
        .at_least(1);
    plugin.param("warm_up", warm_up_, "Batches skipped at the start").at_least(0);
    plugin.param("execute", execute_, "Batches timed before each trial").at_least(1);
    plugin.param("observe", observe_, "Batches timed with the swap").at_least(1);
    declare_start(plugin);
  }

  void start(Run& run) override {
    PipelineOrderer::start(run);
    for (const Pipeline& pipeline : pipelines()) {
      trials_.push_back({.likeliness = std::vector<int>(pipeline.size() - 1, kCertain),
                         .items = -std::int64_t{warm_up_} * batch_});
    }
  }

  void item_ends(Run& run) override {
    ran_.clear();
    for_each_turn(run, [&](int query, int /*member*/, const Evaluation& evaluation) {
      if (trials_[query].items >= 0) trials_[query].cost += evaluation.cost;
      if (ran_.empty() || ran_.back() != query) ran_.push_back(query);
    });
    for (const int query : ran_) count_item(run, pipelines()[query], trials_[query]);
  }

 private:
  static constexpr int kCertain = 100;

  struct Trial {
    std::vector<int> likeliness;  ///< L, for each pair of neighbouring positions
    std::int64_t items = 0;       ///< in this phase; negative during the warm-up
    double cost = 0;
    double mean_before = 0;
    int swapped = kNone;  ///< the pair on trial
  };

  void count_item(Run& run, Pipeline& pipeline, Trial& trial) {
    const bool on_trial = trial.swapped != kNone;
    if (++trial.items < std::int64_t{on_trial ? observe_ : execute_} * batch_) return;
    const double mean = trial.cost / static_cast<double>(trial.items);
    trial.cost = 0;
    trial.items = 0;
    if (on_trial) return judge(run, pipeline, trial, mean);
    if (trial.likeliness.empty()) return;

    const int pair = run.random().below(pipeline.size() - 1);
    if (run.random().below(kCertain) >= trial.likeliness[pair]) return;
    if (!pipeline.may_move(pair + 1, pair)) return;
    trial.mean_before = mean;
    trial.swapped = pair;
    pipeline.swap(pair, pair + 1);
    log_reordering(run, pipeline);
  }

  void judge(const Run& run, Pipeline& pipeline, Trial& trial, double mean) {
    const int pair = std::exchange(trial.swapped, kNone);
    if (mean < trial.mean_before) {
      trial.likeliness[pair] = kCertain;
      return;
    }
    trial.likeliness[pair] = std::max(trial.likeliness[pair] / 2, 1);
    pipeline.swap(pair, pair + 1);
    log_reordering(run, pipeline, mean, trial.mean_before);
  }

  int batch_ = 64;
  int warm_up_ = 5;
  int execute_ = 20;
  int observe_ = 10;

  std::vector<Trial> trials_;
  std::vector<int> ran_;
};

}  // namespace
}  // namespace riffle::common

RIFFLE_PLUGIN(riffle::common::DuckDbSwap, "duckdb-swap")

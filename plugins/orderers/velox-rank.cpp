// The rule of Velox's conjuncts: after each batch, sort the filters by all that they ever cost over
// all that they ever dropped, counted on the items that reached them.
#include <algorithm>
#include <common/pipeline_orderer.hpp>
#include <cstdint>
#include <vector>

namespace riffle::common {
namespace {

class VeloxRank : public PipelineOrderer {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "Sorts by lifetime cost for each item dropped";
    plugin.citation = "Velox's SelectivityInfo";
    plugin.interleaves = true;
    plugin.param("batch", batch_, "Items between sorts").at_least(1);
    declare_start(plugin);
  }

  void start(Run& run) override {
    PipelineOrderer::start(run);
    for (const Pipeline& pipeline : pipelines()) totals_.emplace_back(pipeline.size());
  }

  void item_ends(Run& run) override {
    for_each_turn(run, [&](int query, int member, const Evaluation& evaluation) {
      totals_[query][member].cost += evaluation.cost;
      if (evaluation.outcome == Outcome::False) ++totals_[query][member].dropped;
    });
    if ((run.items_seen() + 1) % batch_ != 0) return;
    for (Pipeline& pipeline : pipelines()) {
      pipeline.sort([&](int member, int /*position*/) {
        return -totals_[pipeline.query()][member].cost_to_drop();
      });
      log_reordering(run, pipeline);
    }
  }

 private:
  struct Totals {
    double cost = 0;
    std::int64_t dropped = 0;

    /// Zero for a filter that never ran, which therefore goes first.
    double cost_to_drop() const {
      return cost / static_cast<double>(std::max<std::int64_t>(dropped, 1));
    }
  };

  int batch_ = 64;

  std::vector<std::vector<Totals>> totals_;
};

}  // namespace
}  // namespace riffle::common

RIFFLE_PLUGIN(riffle::common::VeloxRank, "velox-rank")

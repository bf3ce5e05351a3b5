// FilAda's "GT" baseline: knows each item's true selectivities in advance, and pays nothing for it.
#include <cmath>
#include <riffle/updater.hpp>

namespace {

class Oracle : public riffle::Updater {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Takes the true selectivities from the workload, whatever is signalled";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 6";
    plugin.oracle = true;
    plugin.interleaves = true;
  }

  void check(riffle::Run& run) override {
    if (run.knows_truth()) return;
    throw riffle::BadInput(
        "this workload does not know its true selectivities; use one that does, such as "
        "\"synthetic\", or another strategy");
  }

  void item_begins(riffle::Run& run) override {
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      const double truth = run.true_selectivity(filter);
      if (std::isnan(truth) || truth == run.selectivity(filter)) continue;
      run.track_selectivity(filter, truth);  // an incremental drift moves it at every item
    }
  }

  void item_resumes(riffle::Run& run) override { item_begins(run); }
  void item_ends(riffle::Run& /*run*/) override {}
};

}  // namespace

RIFFLE_PLUGIN(Oracle, "oracle")

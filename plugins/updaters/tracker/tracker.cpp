// Riffle's own updater. It tracks instead of testing: every outcome that an answer pays for revises
// a forecast of the next one, and reading forecasts hopefully does the exploring, so it never
// probes. It finds out by itself whether a stream drifts, persists or has correlated filters.
#include <memory>
#include <riffle/updater.hpp>

#include "costs.hpp"
#include "selectivities.hpp"

namespace riffle::tracker {
namespace {

class Tracker : public Updater {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "Forecasts each outcome and cost from those already paid for, without probes";
    plugin.interleaves = true;
    plugin
        .param("hazard", settings_.hazard,
               "The chance that a filter changes at an item, until the stream shows its own")
        .above(0)
        .at_most(0.05);
    plugin
        .param("optimism", settings_.optimism,
               "How much more a lower selectivity counts than a higher one; 0 gives the mean")
        .within(0, 1000);
    plugin
        .param("confidence", settings_.confidence, "How probable a change must be to be signalled")
        .at_least(0.5)
        .below(1);
    plugin.param("persistence", settings_.persistence,
                 "Whether to learn from a filter's last outcome");
    plugin.param("correlation", settings_.correlation,
                 "Whether to learn from the item's earlier outcomes");
  }

  void start(Run& run) override {
    selectivities_ = std::make_unique<Selectivities>(run, settings_);
    costs_ = std::make_unique<Costs>(run);
  }

  void item_begins(Run& run) override {
    selectivities_->begin_item();
    costs_->begin_item(run);
  }
  void item_resumes(Run& run) override {
    selectivities_->resume_item();
    costs_->publish(run);
  }

  void outcome_arrives(Run& run, const Evaluation& evaluation) override {
    if (evaluation.observed()) selectivities_->observe(evaluation.filter, evaluation.passed());
    // Or a whole flight would try each filter whose cost is not known yet.
    if (run.in_flight() > 1) costs_->take_payments(run);
  }

  void item_ends(Run& run) override {
    for (const Signal signal : run.signals()) heed(run, signal);
    selectivities_->end_item();
    if (run.in_flight() == 1) costs_->take_payments(run);
  }

 private:
  /// A monitor can be wrong, so its signal widens the belief and the next outcomes decide.
  void heed(const Run& run, const Signal& signal) {
    constexpr double kChanged = 0.5;
    constexpr double kSuspect = 0.1;
    switch (signal.kind) {
      case SignalKind::AllChanged:
        for (int filter = 0; filter < run.filter_count(); ++filter) {
          selectivities_->doubt(filter, kSuspect, kUnknown);
        }
        break;
      case SignalKind::Changed:
        selectivities_->doubt(signal.filter, kChanged, signal.evidence.value);
        break;
      case SignalKind::Suspect: selectivities_->doubt(signal.filter, kSuspect, kUnknown); break;
      case SignalKind::Cleared: break;  // The outcomes that cleared it are already in the belief.
    }
  }

  Settings settings_;
  std::unique_ptr<Selectivities> selectivities_;
  std::unique_ptr<Costs> costs_;
};

}  // namespace
}  // namespace riffle::tracker

RIFFLE_PLUGIN(riffle::tracker::Tracker, "tracker")

// Riffle's own updater. It tracks instead of testing: every outcome that an answer pays for revises
// a forecast of the next one, and reading forecasts hopefully does the exploring, so it never
// probes. It finds out by itself whether a stream drifts, persists or has correlated filters.
#include <common/time_allowance.hpp>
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
    plugin.ignores_open_edges = true;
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
    written_ = std::make_unique<WrittenOrder>(run);
    selectivities_ = std::make_unique<Selectivities>(run, settings_, *written_);
    costs_ = std::make_unique<Costs>(run, *written_);
  }

  void item_begins(Run& run) override {
    watches_[run] = allowance_.has_time();
    if_watching(run, [&] {
      if (watched_++ == next_review_) review_written_order(run);
      selectivities_->begin_item();
      costs_->begin_item(run);
    });
  }
  void item_resumes(Run& run) override {
    if_watching(run, [&] {
      selectivities_->resume_item();
      costs_->publish(run);
    });
  }

  void outcome_arrives(Run& run, const Evaluation& evaluation) override {
    if_watching(run, [&] {
      selectivities_->observe(evaluation.filter, evaluation.outcome);
      costs_->observe(run, evaluation.filter);
    });
  }

  void item_ends(Run& run) override {
    for (const Signal signal : run.signals()) heed(run, signal);
    if_watching(run, [&] {
      selectivities_->end_item();
      costs_->end_item(run);
    });
    allowance_.settle(run);
  }

 private:
  static constexpr double kShareOfTime = 0.05;
  static constexpr std::int64_t kLongestBetweenReviews = 64;

  /// Where filters are too quick to pay for it, it learns from a sample of the items.
  template <class Work>
  void if_watching(const Run& run, Work work) {
    if (watches_[run]) allowance_.spend(run, work);
  }

  void review_written_order(const Run& run) {
    next_review_ += std::min(1 + next_review_ / 8, kLongestBetweenReviews);
    written_->revise([&](int filter) {
      const Merit chance = selectivities_->merit(filter);
      const Merit price = costs_->merit(run, filter);
      return Merit{chance.value + price.value, chance.variance + price.variance};
    });
    selectivities_->revise_pool();
    costs_->review();
  }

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
  common::TimeAllowance allowance_{kShareOfTime};
  PerItem<bool> watches_;
  std::int64_t watched_ = 0;
  std::int64_t next_review_ = 0;
  std::unique_ptr<WrittenOrder> written_;
  std::unique_ptr<Selectivities> selectivities_;
  std::unique_ptr<Costs> costs_;
};

}  // namespace
}  // namespace riffle::tracker

RIFFLE_PLUGIN(riffle::tracker::Tracker, "tracker")

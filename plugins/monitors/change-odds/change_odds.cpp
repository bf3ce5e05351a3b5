// Riffle's own monitor: a Shiryaev-Roberts mixture on each filter, read as an e-detector (Shin,
// Ramdas and Rinaldo, 2023). Every item stakes a little on "this filter changes here", each outcome
// multiplies the stakes by its likelihood ratio, and the alarm comes when they pass 1. Without a
// change the bets are fair, so no more alarms are expected than were staked. The false-alarm rate
// is therefore a budget, and there is no threshold to tune. docs/change-odds.md has the argument.
#include <cstdint>
#include <limits>
#include <riffle/monitor.hpp>
#include <utility>
#include <vector>

#include "baseline.hpp"
#include "budget.hpp"
#include "odds.hpp"
#include "priors.hpp"
#include "repeats.hpp"

namespace riffle::change_odds {
namespace {

class ChangeOdds : public Monitor {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary =
        "Weighs the odds that each filter has changed, within a budget of false alarms";
    plugin
        .param("false_alarms", false_alarms_,
               "The false alarms to bear in 1,000 items, over all the filters")
        .within(1e-6, 1000);
  }

  void start(Run& run) override {
    budget_ = Budget(false_alarms_ / 1000);
    filters_.resize(run.filter_count());
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      filters_[filter].baseline = {run.selectivity(filter), most_worth(run, filter)};
    }
  }

  void item_ends(Run& run) override {
    budget_.next_item();
    for (const Evaluation evaluation : run.evaluations()) {
      if (!evaluation.observed()) continue;
      Filter& filter = filters_[evaluation.filter];
      const double former = bet(filter, evaluation.passed(), run.items_seen());
      if (!run.test(filter.odds.total(), 1, evaluation.filter)) continue;
      run.signal(SignalKind::Changed, evaluation.filter,
                 {filter.odds.total(), 1, filter.odds.mean()});
      budget_.count_alarm();
      priors_.learn(former, filter.odds.posterior());
      // The outcomes that raised an alarm are a biased sample, so none of them is kept.
      filter.odds = {};
      filter.baseline = {};
    }
  }

 private:
  /// The items over which a stake is withdrawn, to be staked again on changes that are still news.
  static constexpr double kLifetime = 500;

  struct Filter {
    Odds odds;
    Baseline baseline;
    Repeats repeats;
    std::int64_t seen_at = -1;
  };

  /// The most observations that the starting selectivity can count for.
  static double most_worth(const Run& run, int filter) {
    switch (run.selectivity_source(filter)) {
      case SelectivitySource::Default: return 0;
      case SelectivitySource::Calibration: return static_cast<double>(run.calibration_items());
      default: return std::numeric_limits<double>::infinity();
    }
  }

  /// Returns the selectivity that the filter has if it has not changed.
  double bet(Filter& filter, bool passed, std::int64_t now) {
    const double pull = filter.repeats.pull(streaks_);
    const double weight = (1 - pull) / (1 + pull);  // in independent outcomes
    const double former = filter.baseline.observe(passed, weight, trust_);
    const Prior& prior = priors_.from(former);

    // Repeats move the odds in smaller steps, which overshoot less, so the price nears 1.
    const double price = 1 - weight * (1 - prior.mean_price());
    const double worth = filter.odds.total() - weight * (filter.odds.total() - filter.odds.worth());
    const auto gap = static_cast<double>(now - std::exchange(filter.seen_at, now));
    const double kept = kLifetime / (kLifetime + gap);
    budget_.refund(1 - kept, worth);
    const double stake = budget_.stake(kept * gap, price);

    // The outcome's chance at a selectivity s is at_zero + slope * s.
    const double at_zero = (passed == filter.repeats.last() ? pull : 0) + (passed ? 0 : 1 - pull);
    const double slope = passed ? 1 - pull : pull - 1;
    const double unchanged = at_zero + slope * former;
    filter.odds.update(kept, stake, prior, {at_zero / unchanged, slope / unchanged});
    filter.repeats.observe(passed, streaks_);
    return former;
  }

  double false_alarms_ = 0.5;

  std::vector<Filter> filters_;
  Budget budget_;
  Priors priors_;
  ByTrust trust_{};
  Streaks streaks_;
};

}  // namespace
}  // namespace riffle::change_odds

RIFFLE_PLUGIN(riffle::change_odds::ChangeOdds, "change-odds")

// The frame of FilAda's section 4.2: after a signal, collect a fixed number of new outcomes of each
// filter concerned, and adopt each filter's estimate as soon as it has them. An updater supplies
// the way to get them, through pick() or probe().
#pragma once

#include <common/proportion.hpp>
#include <cstdint>
#include <optional>
#include <riffle/updater.hpp>
#include <set>
#include <span>
#include <vector>

namespace riffle::common {

class SamplingUpdater : public Updater {
 public:
  void start(Run& run) override {
    missing_.assign(run.filter_count(), 0);
    collected_.assign(run.filter_count(), {});
    suspicions_.assign(run.filter_count(), 0);
  }

  void outcome_arrives(Run& run, const Evaluation& evaluation) override {
    const int filter = evaluation.filter;
    if (missing_[filter] == 0 || !evaluation.observed()) return;
    item_gave_sample_ = true;
    collected_[filter].add(evaluation.passed());
    if (--missing_[filter] > 0) return;
    run.set_selectivity(filter, collected_[filter].rate());  // equation 4
    suspicions_[filter] = 0;
    std::erase(wanted_, filter);
  }

  void item_ends(Run& run) override {
    for (const Signal signal : run.signals()) take(run, signal);
    if (run.updating()) {
      if (!item_gave_sample_) ++idle_items_;
      if (wanted_.empty() || idle_items_ >= patience_.value_or(run.window())) end_update(run);
    } else if (!requested_.empty()) {
      begin_update(run);
    }
    item_gave_sample_ = false;
  }

 protected:
  /// Call it from declare().
  void declare_sampling(Declaration& plugin) {
    plugin.param("samples", samples_, "New outcomes behind each estimate").at_least(1);
    plugin
        .param("patience", patience_,
               "Items that give no sample before an update gives up; by default a window's worth")
        .at_least(1);
    plugin
        .param("suspicions", suspicion_limit_,
               "Suspicions of a filter in a row that count as a change; 0 ignores them")
        .at_least(0);
  }

  /// The filters that are not updated yet, ascending. Empty between updates.
  std::span<const int> wanted() const { return wanted_; }
  /// How many more samples the filter needs.
  int missing(int filter) const { return missing_[filter]; }

 private:
  void take(const Run& run, const Signal& signal) {
    switch (signal.kind) {
      case SignalKind::AllChanged:
        for (int filter = 0; filter < run.filter_count(); ++filter) request(run, filter);
        break;
      case SignalKind::Changed: request(run, signal.filter); break;
      case SignalKind::Suspect:
        if (suspicion_limit_ > 0 && ++suspicions_[signal.filter] == suspicion_limit_) {
          suspicions_[signal.filter] = 0;
          request(run, signal.filter);
        }
        break;
      case SignalKind::Cleared: suspicions_[signal.filter] = 0; break;
    }
  }

  /// Requests wait for the next update, so that no run of signals can keep one from ending.
  void request(const Run& run, int filter) {
    if (missing_[filter] == 0 && !run.queries_of(filter).empty()) requested_.insert(filter);
  }

  void begin_update(Run& run) {
    wanted_.assign(requested_.begin(), requested_.end());
    requested_.clear();
    for (const int filter : wanted_) {
      missing_[filter] = samples_;
      collected_[filter] = {};
    }
    idle_items_ = 0;
    run.set_updating(true);
  }

  /// A filter that is still short of samples keeps its estimate.
  void end_update(Run& run) {
    for (const int filter : wanted_) {
      run.decide("too-few-samples", filter,
                 {.statistic = static_cast<double>(collected_[filter].observations),
                  .threshold = static_cast<double>(samples_)});
      missing_[filter] = 0;
    }
    wanted_.clear();
    run.set_updating(false);
  }

  int samples_ = 30;
  std::optional<std::int64_t> patience_;
  int suspicion_limit_ = 3;

  std::set<int> requested_;
  std::vector<int> wanted_;
  std::vector<int> missing_;
  std::vector<Proportion> collected_;
  std::vector<int> suspicions_;
  std::int64_t idle_items_ = 0;
  bool item_gave_sample_ = false;
};

}  // namespace riffle::common

// A-FilAda's update: adopt the window's estimate of a filter that has changed, and after each
// answer probe some of the filters that are rarely seen, the suspects first and then by influence.
#include <cmath>
#include <common/outcome_window.hpp>
#include <cstdint>
#include <riffle/updater.hpp>
#include <string>
#include <vector>

namespace {

class Influence : public riffle::Updater {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Probes rarely seen filters by influence, and adopts the window's estimates";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, sections 5.2.1 and 5.3";
    plugin.interleaves = true;
    window_.declare(plugin);
    plugin
        .param("min_observations", min_observations_,
               "A filter with this many in the window is no longer probed")
        .at_least(1);
    plugin.param("w1", w1_, "The weight of a true outcome's edges in equation 5; w2 is 1 - w1")
        .within(0, 1);
    plugin
        .param("budget", budget_,
               "Multiplies equation 6: the most probes expected for an item, besides the suspects")
        .at_least(0);
    plugin.param("no_influence", no_influence_, "How to probe when the sum in equation 6 is 0")
        .one_of({"evenly", "never"});
  }

  void start(riffle::Run& run) override {
    window_.start(run);
    filters_.resize(run.filter_count());
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      // On the whole graph, since the residual one is empty by the time of the probes.
      const auto edges_if_true = static_cast<double>(run.queries_of(filter).size());
      double edges_if_false = 0;
      for (const int query : run.queries_of(filter)) {
        edges_if_false += static_cast<double>(run.filters_of(query).size());
      }
      filters_[filter].edges = w1_ * edges_if_true + (1 - w1_) * edges_if_false;
    }
  }

  void item_begins(riffle::Run& run) override {
    plans_[run].clear();
    next_probe_[run] = 0;
    if (window_.full()) plan_probes(run);  // section 5.3: nothing during the initialisation
  }

  int probe(riffle::Run& run) override {
    const std::vector<int>& plan = plans_[run];
    for (std::size_t& next = next_probe_[run]; next < plan.size();) {
      if (const int filter = plan[next++]; run.is_pending(filter)) return filter;
    }
    return riffle::kNone;
  }

  void item_ends(riffle::Run& run) override {
    window_.push(run);
    for (const riffle::Signal signal : run.signals()) take(run, signal);
    for (const riffle::Evaluation evaluation : run.evaluations()) {
      if (filters_[evaluation.filter].outdated) adopt_once_high(run, evaluation.filter);
    }
  }

 private:
  struct Filter {
    double edges = 0;                ///< w1 E^T + w2 E^F
    std::int64_t suspect_until = 0;  ///< in items seen
    bool outdated = false;           ///< changed, but with too few observations to estimate
  };

  bool is_low(int filter) const { return window_.observations(filter) < min_observations_; }
  double influence(const riffle::Run& run, int filter) const {
    return filters_[filter].edges * run.selectivity(filter);  // equation 5
  }

  /// The draws are independent, so probe() can skip whatever the answer has evaluated by then.
  void plan_probes(riffle::Run& run) {
    low_.clear();
    double total = 0;
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      if (!is_low(filter) || run.queries_of(filter).empty()) continue;
      low_.push_back(filter);
      total += influence(run, filter);
      if (run.items_seen() < filters_[filter].suspect_until) plans_[run].push_back(filter);
    }
    if (total == 0 && no_influence_ == "never") return;
    for (const int filter : low_) {
      const double share = total > 0 ? influence(run, filter) / total  // equation 6
                                     : 1 / static_cast<double>(low_.size());
      if (run.random().chance(budget_ * share)) plans_[run].push_back(filter);
    }
  }

  void take(riffle::Run& run, const riffle::Signal& signal) {
    switch (signal.kind) {
      case riffle::SignalKind::AllChanged:
        for (int filter = 0; filter < run.filter_count(); ++filter) adopt_once_high(run, filter);
        break;
      case riffle::SignalKind::Changed:
        if (!std::isnan(signal.evidence.value)) {
          adopt(run, signal.filter, signal.evidence.value);
        } else {
          if (is_low(signal.filter)) suspect(run, signal.filter);
          adopt_once_high(run, signal.filter);
        }
        break;
      case riffle::SignalKind::Suspect: suspect(run, signal.filter); break;
      case riffle::SignalKind::Cleared: filters_[signal.filter].suspect_until = 0; break;
    }
  }

  /// A suspicion lapses after a window, or a filter whose guard stays false would cost for ever.
  void suspect(const riffle::Run& run, int filter) {
    filters_[filter].suspect_until = run.items_seen() + 1 + window_.length();
  }

  void adopt_once_high(riffle::Run& run, int filter) {
    filters_[filter].outdated = true;
    if (!is_low(filter)) adopt(run, filter, window_.rate(filter));  // equation 4
  }

  void adopt(riffle::Run& run, int filter, double selectivity) {
    run.set_selectivity(filter, selectivity);
    filters_[filter].outdated = false;
  }

  riffle::common::OutcomeWindow window_;
  int min_observations_ = 30;
  double w1_ = 0.5;
  double budget_ = 1;
  std::string no_influence_ = "evenly";

  std::vector<Filter> filters_;
  std::vector<int> low_;
  riffle::PerItem<std::vector<int>> plans_;
  riffle::PerItem<std::size_t> next_probe_;
};

}  // namespace

RIFFLE_PLUGIN(Influence, "influence")

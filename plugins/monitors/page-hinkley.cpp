// The Page-Hinkley test on each filter: sum the outcomes' deviations from their running mean, less
// a slack, and alarm when the sum is too far above its minimum. That distance is a sum that never
// goes below zero, so this is CUSUM with the mean since the last alarm as its reference.
#include <common/two_sided_sum.hpp>
#include <riffle/monitor.hpp>
#include <vector>

namespace {

class PageHinkley : public riffle::Monitor {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Sums each filter's deviations from its running mean, upwards and downwards";
    plugin.citation = "Page, Biometrika 1954; Hinkley, Biometrika 1971";
    params_.declare(plugin);
  }

  void start(riffle::Run& run) override { filters_.resize(run.filter_count()); }

  void item_ends(riffle::Run& run) override {
    for (const riffle::Evaluation evaluation : run.evaluations()) {
      if (!evaluation.observed()) continue;
      Filter& filter = filters_[evaluation.filter];
      filter.seen.add(evaluation.passed());
      if (filter.sums.alarms(run, evaluation, filter.seen.rate(), params_)) filter = {};
    }
  }

 private:
  struct Filter {
    riffle::common::Proportion seen;
    riffle::common::TwoSidedSum sums;
  };

  riffle::common::TwoSidedSum::Params params_;

  std::vector<Filter> filters_;
};

}  // namespace

RIFFLE_PLUGIN(PageHinkley, "page-hinkley")

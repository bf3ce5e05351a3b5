// CUSUM on each filter: sum the outcomes' deviations from a fixed reference, less a slack, and
// never go below zero. The reference is the starting selectivity if one was given, and is learned
// otherwise and after each alarm.
#include <cmath>
#include <common/two_sided_sum.hpp>
#include <riffle/monitor.hpp>
#include <vector>

namespace {

class Cusum : public riffle::Monitor {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Sums each filter's deviations from a reference, upwards and downwards";
    plugin.citation = "Page, Biometrika 1954";
    params_.declare(plugin);
    plugin.param("warm_up", warm_up_, "Observations from which a reference is learned").at_least(1);
  }

  void start(riffle::Run& run) override {
    filters_.resize(run.filter_count());
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      if (run.selectivity_source(filter) == riffle::SelectivitySource::Default) continue;
      filters_[filter].reference = run.selectivity(filter);
    }
  }

  void item_ends(riffle::Run& run) override {
    for (const riffle::Evaluation evaluation : run.evaluations()) {
      if (!evaluation.observed()) continue;
      Filter& filter = filters_[evaluation.filter];
      if (std::isnan(filter.reference)) {
        filter.sample.add(evaluation.passed());
        if (filter.sample.observations == warm_up_) filter.reference = filter.sample.rate();
      } else if (filter.sums.alarms(run, evaluation, filter.reference, params_)) {
        filter = {};
      }
    }
  }

 private:
  struct Filter {
    double reference = riffle::kUnknown;
    riffle::common::Proportion sample;
    riffle::common::TwoSidedSum sums;
  };

  riffle::common::TwoSidedSum::Params params_;
  int warm_up_ = 100;

  std::vector<Filter> filters_;
};

}  // namespace

RIFFLE_PLUGIN(Cusum, "cusum")

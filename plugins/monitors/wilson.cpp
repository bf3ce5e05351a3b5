// A-FilAda's test of the filters that are seen often: a filter has changed when its known
// selectivity lies outside the confidence interval of its outcomes in the window.
#include <cmath>
#include <common/outcome_window.hpp>
#include <common/proportion.hpp>
#include <riffle/monitor.hpp>
#include <string>
#include <vector>

namespace {

class Wilson : public riffle::Monitor {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Tests each often seen filter's selectivity against a confidence interval";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, sections 5.1 and 5.3";
    window_.declare(plugin);
    plugin.param("z", z_, "The normal quantile; 1.96 gives 95% confidence").above(0);
    plugin.param("min_observations", min_observations_, "The fewest in the window for a test")
        .at_least(1);
    plugin.param("interval", interval_, "The confidence interval").one_of({"wilson", "normal"});
    plugin.param("follow_updater", follow_updater_,
                 "Also take each estimate that the updater revises as the known selectivity");
    plugin.param("empty_on_alarm", empty_on_alarm_, "Forget a filter's outcomes after its alarm");
  }

  void start(riffle::Run& run) override {
    window_.start(run);
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      known_.push_back(run.selectivity(filter));
    }
    last_estimate_ = known_;
    if (window_.length() < min_observations_) {
      run.warn("a window of " + std::to_string(window_.length()) + " never holds " +
               std::to_string(min_observations_) +
               " observations, so nothing is tested; raise \"window\" or lower "
               "\"min_observations\"");
    }
  }

  void item_ends(riffle::Run& run) override {
    const bool was_full = window_.full();
    window_.push(run);
    if (was_full) {
      for (const int filter : window_.touched()) verify(run, filter);
    } else if (window_.full()) {  // section 5.3: the initialisation ends
      for (int filter = 0; filter < run.filter_count(); ++filter) verify(run, filter);
    }
  }

 private:
  void verify(riffle::Run& run, int filter) {
    const riffle::common::Proportion sample = window_.counts(filter);
    if (sample.observations < min_observations_) return;
    double& known = known_[filter];
    if (follow_updater_ && run.selectivity(filter) != last_estimate_[filter]) {
      known = last_estimate_[filter] = run.selectivity(filter);
    }

    const double rate = sample.rate();  // equation 4
    const auto [low, high] =
        interval_ == "wilson" ? wilson_interval(sample, z_) : normal_interval(sample, z_);
    const double gap = std::abs(known - rate);
    const double allowed = known < rate ? rate - low : high - rate;
    if (!run.test(gap, allowed, filter)) return;

    run.signal(riffle::SignalKind::Changed, filter, {gap, allowed, rate});
    known = rate;  // whether or not an updater listens, so that a shadow behaves the same
    if (empty_on_alarm_) window_.forget(filter);
  }

  riffle::common::OutcomeWindow window_;
  double z_ = 1.96;
  int min_observations_ = 30;
  std::string interval_ = "wilson";
  bool follow_updater_ = false;
  bool empty_on_alarm_ = false;

  std::vector<double> known_;
  std::vector<double> last_estimate_;
};

}  // namespace

RIFFLE_PLUGIN(Wilson, "wilson")

// Has something changed? Tests each filter's outcomes in the window against its estimate.
#include <common/outcome_window.hpp>
#include <riffle/monitor.hpp>

class RateGap : public riffle::Monitor {
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Alarms when a filter's pass rate is far from its estimate";
    plugin.param("gap", gap_, "The difference that alarms").within(0, 1);
  }

  void start(riffle::Run& run) override { window_.start(run); }

  void item_ends(riffle::Run& run) override {
    window_.push(run);
    for (const int filter : window_.touched()) {
      if (window_.observations(filter) < 20) continue;
      if (run.test(std::abs(window_.rate(filter) - run.selectivity(filter)), gap_, filter)) {
        run.signal(riffle::SignalKind::Changed, filter, {.value = window_.rate(filter)});
        window_.forget(filter);
      }
    }
  }

  double gap_ = 0.25;
  riffle::common::OutcomeWindow window_;
};

RIFFLE_PLUGIN(RateGap, "rate-gap")

// Page's two cumulative sums, one for a rise in a selectivity and one for a fall.
#pragma once

#include <common/proportion.hpp>
#include <riffle/declaration.hpp>
#include <riffle/run.hpp>

namespace riffle::common {

class TwoSidedSum {
 public:
  struct Params {
    double slack = 0.125;
    double threshold = 10;

    void declare(Declaration& plugin) {
      plugin.param("slack", slack, "Taken off each deviation: half of the shift to be detected")
          .within(0, 1);
      plugin.param("threshold", threshold, "The sum above which it alarms").above(0);
    }
  };

  /// Adds an outcome's deviation from the reference, and returns whether that raised an alarm.
  bool alarms(Run& run, const Evaluation& evaluation, double reference, const Params& params) {
    const double deviation = (evaluation.passed() ? 1 : 0) - reference;
    rise_.add(deviation - params.slack, evaluation.passed());
    fall_.add(-deviation - params.slack, evaluation.passed());
    const Side& larger = rise_.sum >= fall_.sum ? rise_ : fall_;
    if (!run.test(larger.sum, params.threshold, evaluation.filter)) return false;
    // The change most likely came when the sum last left zero.
    run.signal(SignalKind::Changed, evaluation.filter,
               {larger.sum, params.threshold, larger.since_zero.rate()});
    return true;
  }

 private:
  struct Side {
    double sum = 0;
    Proportion since_zero;

    void add(double step, bool passed) {
      sum += step;
      since_zero.add(passed);
      if (sum <= 0) *this = {};
    }
  };

  Side rise_;
  Side fall_;
};

}  // namespace riffle::common

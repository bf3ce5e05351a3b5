// What are the selectivities now? A moving average of the outcomes that were paid for anyway.
// Override probe() to pay for more.
#include <riffle/updater.hpp>

class MovingAverage : public riffle::Updater {
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Averages each filter's recent outcomes, and forgets faster after a signal";
    plugin.param("memory", memory_, "How many outcomes an estimate is worth at most").at_least(1);
  }

  void start(riffle::Run& run) override { weights_.assign(run.filter_count(), kFresh); }

  void item_ends(riffle::Run& run) override {
    for (const riffle::Signal signal : run.signals()) {
      if (signal.kind == riffle::SignalKind::AllChanged) start(run);
      if (signal.kind == riffle::SignalKind::Changed) weights_[signal.filter] = kFresh;
    }
    for (const riffle::Evaluation evaluation : run.evaluations()) {
      if (!evaluation.observed()) continue;
      const int filter = evaluation.filter;
      weights_[filter] = std::min(weights_[filter] + 1, memory_);
      const double old = run.selectivity(filter);
      run.track_selectivity(filter, old + ((evaluation.passed() ? 1 : 0) - old) / weights_[filter]);
    }
  }

  static constexpr int kFresh = 10;  // what an estimate is worth at the start, and after a change
  int memory_ = 100;
  std::vector<int> weights_;
};

RIFFLE_PLUGIN(MovingAverage, "moving-average")

// A-FilAda's watch over the filters that are seen too rarely to test: one outcome that contradicts
// the estimate makes a filter suspect, and one that agrees with it clears the filter again.
#include <common/outcome_window.hpp>
#include <riffle/monitor.hpp>
#include <vector>

namespace {

class PostExam : public riffle::Monitor {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Suspects a rarely seen filter whose outcome contradicts its estimate";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, sections 5.2.2 and 5.3";
    window_.declare(plugin);
    plugin.param("prior", prior_, "The paper's a: the prior probability of a change")
        .above(0)
        .below(1);
    plugin
        .param("criterion", criterion_,
               "The paper's pc: at a prior of 0.5, an outcome less likely than this is suspect")
        .above(0)
        .at_most(0.5);
    plugin
        .param("min_observations", min_observations_,
               "A filter with this many in the window is no longer examined")
        .at_least(1);
  }

  void start(riffle::Run& run) override {
    window_.start(run);
    suspect_.assign(run.filter_count(), false);
  }

  void item_ends(riffle::Run& run) override {
    // Section 5.3: filters are categorised before the item, and only once the window is full.
    if (window_.full()) {
      for (const riffle::Evaluation evaluation : run.evaluations()) {
        if (is_low(evaluation.filter) && evaluation.observed()) {
          examine(run, evaluation);
        } else {
          clear(run, evaluation.filter);
        }
      }
    }
    window_.push(run);
  }

 private:
  bool is_low(int filter) const { return window_.observations(filter) < min_observations_; }

  void examine(riffle::Run& run, const riffle::Evaluation& evaluation) {
    const int filter = evaluation.filter;
    const double s = run.selectivity(filter);
    const double likelihood = evaluation.passed() ? s : 1 - s;                  // footnote 6
    const double posterior = 1 / (1 + 2 * likelihood * (1 - prior_) / prior_);  // equation 7
    const double threshold = 1 / (1 + 2 * criterion_);  // at the defaults, equation 8
    if (!run.test(posterior, threshold, filter)) return clear(run, filter, {posterior, threshold});
    suspect_[filter] = true;
    run.signal(riffle::SignalKind::Suspect, filter, {posterior, threshold});
  }

  void clear(riffle::Run& run, int filter, riffle::Evidence evidence = {}) {
    if (suspect_[filter]) run.signal(riffle::SignalKind::Cleared, filter, evidence);
    suspect_[filter] = false;
  }

  riffle::common::OutcomeWindow window_;
  double prior_ = 0.5;
  double criterion_ = 0.5;
  int min_observations_ = 30;

  std::vector<bool> suspect_;
};

}  // namespace

RIFFLE_PLUGIN(PostExam, "post-exam")

// ADWIN2 on each filter: keep a window of outcomes in buckets of growing size, and drop its oldest
// bucket for as long as some boundary splits it into two parts whose means differ too much.
#include <cmath>
#include <common/proportion.hpp>
#include <cstdint>
#include <riffle/monitor.hpp>
#include <vector>

namespace {

using riffle::common::Proportion;

struct Cut {
  double gap = 0;
  double epsilon = 1;
  Proportion newer;

  bool splits() const { return gap > epsilon; }
};

/// An exponential histogram. Its memory grows with the logarithm of its length.
class Window {
 public:
  void add(bool passed, int buckets_of_a_size) {
    buckets_.push_back({passed ? 1 : 0, 1});
    // `stop` is the end of the run of buckets of one size.
    for (auto stop = std::ssize(buckets_); stop > buckets_of_a_size;) {
      const auto oldest = stop - buckets_of_a_size - 1;
      if (buckets_[oldest].observations != buckets_[stop - 1].observations) break;
      buckets_[oldest] = sum(buckets_[oldest], buckets_[oldest + 1]);
      buckets_.erase(buckets_.begin() + oldest + 1);
      stop = oldest + 1;
    }
  }

  void drop_oldest() { buckets_.erase(buckets_.begin()); }

  /// Of all bucket boundaries, the one whose gap is largest for its epsilon.
  Cut strongest_cut(double delta) const {
    Proportion whole;
    for (const Proportion& bucket : buckets_) whole = sum(whole, bucket);
    const double variance = whole.rate() * (1 - whole.rate());
    const double log_term = std::log(2 * std::log(whole.observations) / delta);  // delta / ln n
    Cut strongest;
    Proportion older;
    for (std::size_t boundary = 1; boundary < buckets_.size(); ++boundary) {
      older = sum(older, buckets_[boundary - 1]);
      const Proportion newer{whole.passes - older.passes, whole.observations - older.observations};
      const double m = 1 / (1.0 / older.observations + 1.0 / newer.observations);
      const double epsilon = std::sqrt(2 / m * variance * log_term) + 2 / (3 * m) * log_term;
      const double gap = std::abs(older.rate() - newer.rate());
      if (gap / epsilon >= strongest.gap / strongest.epsilon) strongest = {gap, epsilon, newer};
    }
    return strongest;
  }

 private:
  static Proportion sum(Proportion first, Proportion second) {
    return {first.passes + second.passes, first.observations + second.observations};
  }

  std::vector<Proportion> buckets_;  ///< the oldest first
};

class Adwin : public riffle::Monitor {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Keeps each filter's longest window of outcomes that shows no change";
    plugin.citation = "Bifet and Gavalda, SDM 2007";
    plugin.param("delta", delta_, "The bound on a test's chance of a false alarm")
        .above(0)
        .below(1);
    plugin.param("every", every_, "A filter's observations between tests").at_least(1);
    plugin.param("buckets", buckets_, "The most buckets of each size").within(2, 1000);
    plugin.param("repeat", repeat_,
                 "Signal whenever the window shrinks, even to shed a change already signalled");
  }

  void start(riffle::Run& run) override { filters_.resize(run.filter_count()); }

  void item_ends(riffle::Run& run) override {
    for (const riffle::Evaluation evaluation : run.evaluations()) {
      if (!evaluation.observed()) continue;
      Filter& filter = filters_[evaluation.filter];
      filter.window.add(evaluation.passed(), buckets_);
      if (++filter.observations % every_ == 0) test(run, evaluation.filter, filter);
    }
  }

 private:
  struct Filter {
    Window window;
    std::int64_t observations = 0;
    std::int64_t alarmed_at = 0;  ///< in observations
  };

  void test(riffle::Run& run, int index, Filter& filter) const {
    const Cut cut = filter.window.strongest_cut(delta_);
    if (!run.test(cut.gap, cut.epsilon, index)) return;
    do {
      filter.window.drop_oldest();
    } while (filter.window.strongest_cut(delta_).splits());

    // Shrinking stops while a few old outcomes remain, and they split the window again later.
    const riffle::Evidence evidence{cut.gap, cut.epsilon, cut.newer.rate()};
    if (!repeat_ && filter.observations - cut.newer.observations < filter.alarmed_at) {
      return run.decide("shrink", index, evidence);
    }
    filter.alarmed_at = filter.observations;
    run.signal(riffle::SignalKind::Changed, index, evidence);
  }

  double delta_ = 0.002;
  int every_ = 32;
  int buckets_ = 5;
  bool repeat_ = false;

  std::vector<Filter> filters_;
};

}  // namespace

RIFFLE_PLUGIN(Adwin, "adwin")

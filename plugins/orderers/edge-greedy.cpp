// The residual-graph ordering that FilAda builds on: evaluate next the filter with the least
// expected cost for each edge that it covers.
//
// Edges only disappear during an item, so scores only rise. The last known least score of a block
// of filters is therefore a lower bound, and a pick rescores only the blocks that could still win.
#include <common/tournament.hpp>
#include <cstring>
#include <riffle/orderer.hpp>
#include <riffle/simd.hpp>

namespace {

constexpr int kBlock = 32;
constexpr int kMostInOneBlock = 256;  // Up to here, nearly every block would be rescored anyway.
constexpr int kLanes = 4;
constexpr double kNever = std::numeric_limits<double>::infinity();

using Reals = double __attribute__((vector_size(kLanes * sizeof(double))));

/// Equation 1, for one filter or for a vector of them.
template <class T>
[[gnu::always_inline]] inline void expected_cost(T& score, const T& cost, const T& s,
                                                 const T& if_true, const T& if_false) {
  score = cost / (s * if_true + (1 - s) * if_false);
}

[[gnu::always_inline]] inline void spread_least(Reals& values) {
  Reals other = __builtin_shufflevector(values, values, 2, 3, 0, 1);
  values = other < values ? other : values;
  other = __builtin_shufflevector(values, values, 1, 0, 3, 2);
  values = other < values ? other : values;
}

struct Best {
  double score;
  int filter;
};

/// Over at least kLanes filters. One in no open query divides by zero, and so never wins.
RIFFLE_VECTORISED
Best best_of(const riffle_state& state, const double* costs, int first, int stop) {
  Reals least{kNever, kNever, kNever, kNever};
  Reals holder{};
  for (int next = first; next < stop; next += kLanes) {
    const int filter = std::min(next, stop - kLanes);  // The last vector may overlap.
    const int* t = state.open_queries + filter;
    const int* f = state.open_edges + filter;
    Reals cost;
    Reals s;
    Reals score;
    std::memcpy(&cost, costs + filter, sizeof cost);
    std::memcpy(&s, state.selectivity + filter, sizeof s);
    expected_cost(score, cost, s, Reals{1. * t[0], 1. * t[1], 1. * t[2], 1. * t[3]},
                  Reals{1. * f[0], 1. * f[1], 1. * f[2], 1. * f[3]});
    holder = score < least ? Reals{0, 1, 2, 3} + 1. * filter : holder;
    least = score < least ? score : least;
  }
  Reals score = least;
  spread_least(score);
  holder = least == score ? holder : kNever;
  spread_least(holder);
  return {score[0], static_cast<int>(holder[0])};
}

class EdgeGreedy : public riffle::Orderer {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Picks the least expected cost for each edge of the residual graph covered";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, equation 1";
    plugin.interleaves = true;
  }

  void start(riffle::Run& run) override {
    // Paying for a feature or passing a guard can lower a score.
    scan_all_ = run.filter_count() < kLanes || run.feature_count() > 0;
    for (int filter = 0; filter < run.filter_count(); ++filter)
      scan_all_ |= !run.guards_of(filter).empty();
    blocks_ = run.filter_count() <= kMostInOneBlock ? 1 : run.filter_count() / kBlock;
    bounds_ = riffle::common::Tournament(blocks_);
    costs_.resize(run.filter_count());
  }

  void item_begins(riffle::Run& /*run*/) override { stale_ = true; }
  void item_resumes(riffle::Run& run) override { item_begins(run); }

  int pick(riffle::Run& run) override {
    if (scan_all_) return pick_by_scan(run);
    if (std::exchange(stale_, false) || version_ != run.estimates_version()) forget_scores(run);
    for (; struck_ < run.evaluations().size(); ++struck_)
      costs_[run.evaluations()[struck_].filter] = kNever;

    for (int block = bounds_.winner();;) {
      const int stop = block + 1 == blocks_ ? run.filter_count() : (block + 1) * kBlock;
      const Best best = best_of(run.state(), costs_.data(), block * kBlock, stop);
      bounds_.set(block, best.score);
      const int leader = bounds_.winner();
      if (leader == block) return best.filter;
      block = leader;
    }
  }

 private:
  static int pick_by_scan(const riffle::Run& run) {
    return run.ready().least([&](int filter) {
      double score = 0;
      expected_cost<double>(score, run.cost(filter), run.selectivity(filter),
                            run.open_queries(filter), run.open_edges(filter));
      return score;
    });
  }

  void forget_scores(const riffle::Run& run) {
    version_ = run.estimates_version();
    std::copy_n(run.state().own_cost, costs_.size(), costs_.begin());
    struck_ = 0;
    for (int block = 0; block < blocks_; ++block) bounds_.set(block, 0);
  }

  bool scan_all_ = false;
  bool stale_ = true;
  int blocks_ = 0;
  int struck_ = 0;  ///< how many of the item's evaluations have an infinite cost in costs_
  std::uint64_t version_ = 0;
  riffle::common::Tournament bounds_;
  std::vector<double> costs_;
};

}  // namespace

RIFFLE_PLUGIN(EdgeGreedy, "edge-greedy")

// Equation 1 the slow and obvious way: the residual graph is rebuilt from the outcomes for each
// filter at each pick. It reads none of the host's counts.
#pragma once

#include <riffle/orderer.hpp>

namespace riffle::testing {

class ReferenceEdgeGreedy : public Orderer {
 public:
  void declare(Declaration& plugin) override { plugin.summary = "edge-greedy, recomputing"; }

  int pick(Run& run) override {
    int best = kNone;
    double least = 0;
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      if (!can_run(run, filter)) continue;
      int if_true = 0;
      int if_false = 0;
      for (const int query : run.queries_of(filter)) {
        const int edges = remaining_edges(run, query);
        if_true += edges > 0 ? 1 : 0;
        if_false += edges;
      }
      if (if_true == 0) continue;
      const double s = run.selectivity(filter);
      const double score = run.cost(filter) / (s * if_true + (1 - s) * if_false);
      if (best == kNone || score < least) {
        best = filter;
        least = score;
      }
    }
    return best;
  }

 private:
  static bool can_run(const Run& run, int filter) {
    for (const int guard : run.guards_of(filter)) {
      if (run.outcome(guard) != Outcome::True) return false;
    }
    return run.outcome(filter) == Outcome::Pending;
  }

  static int remaining_edges(const Run& run, int query) {
    int edges = 0;
    for (const int filter : run.filters_of(query)) {
      if (run.outcome(filter) == Outcome::False) return 0;
      edges += run.outcome(filter) == Outcome::Pending ? 1 : 0;
    }
    return edges;
  }
};

}  // namespace riffle::testing

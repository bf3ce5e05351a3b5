// The residual-graph ordering of Liu, Parthasarathy, Ranganathan and Yang, as FilAda uses it:
// evaluate next the filter with the least expected cost for each edge that it covers.
#include <riffle/orderer.hpp>

namespace {

class EdgeGreedy : public riffle::Orderer {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Picks the least expected cost for each edge of the residual graph covered";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, equation 1";
  }

  int pick(riffle::Run& run) override {
    return run.ready().least([&](int filter) {
      const double s = run.selectivity(filter);
      return run.cost(filter) /
             (s * run.open_queries(filter) + (1 - s) * run.open_edges(filter));  // equation 1
    });
  }
};

}  // namespace

RIFFLE_PLUGIN(EdgeGreedy, "edge-greedy")

// The greedy strategy for shared filters: evaluate next the filter with the least cost for each
// query that it is expected to decide. False decides all its open queries; true decides those in
// which it is the last filter left.
#include <limits>
#include <riffle/orderer.hpp>

namespace {

class QueryGreedy : public riffle::Orderer {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Picks the least cost for each query expected to be decided";
    plugin.citation = "Munagala, Srivastava and Widom, PODS 2007";
    plugin.interleaves = true;
  }

  int pick(riffle::Run& run) override {
    return run.ready().least([&](int filter) {
      int last_in = 0;
      for (const int query : run.queries_of(filter)) {
        if (run.pending_filters(query) == 1 && run.is_open(query)) ++last_in;
      }
      const double s = run.selectivity(filter);
      const double decided = (1 - s) * run.open_queries(filter) + s * last_in;
      if (run.cost(filter) == 0) return 0.0;
      return decided > 0 ? run.cost(filter) / decided : std::numeric_limits<double>::infinity();
    });
  }
};

}  // namespace

RIFFLE_PLUGIN(QueryGreedy, "query-greedy")

// The greedy strategy for shared filters: evaluate next the filter with the least cost for each
// query that it is expected to decide. False decides all its open queries; true decides those in
// which it is the last filter left. In a formula, either outcome may decide.
#include <limits>
#include <riffle/orderer.hpp>
#include <vector>

namespace {

class QueryGreedy : public riffle::Orderer {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Picks the least cost for each query expected to be decided";
    plugin.citation = "Munagala, Srivastava and Widom, PODS 2007";
    plugin.interleaves = true;
  }

  void item_begins(riffle::Run& run) override { settles_.assign(run.filter_count(), {}); }
  void item_resumes(riffle::Run& run) override { item_begins(run); }

  void outcome_arrives(riffle::Run& run, const riffle::Evaluation& evaluation) override {
    if (!run.has_formulas()) return;
    for (const int query : run.queries_of(evaluation.filter)) {
      for (const int filter : run.filters_of(query)) settles_[filter] = {};
    }
  }

  int pick(riffle::Run& run) override {
    return run.ready().least([&](int filter) {
      const Settled settled =
          run.has_formulas() ? in_formulas(run, filter) : in_conjunctions(run, filter);
      const double s = run.selectivity(filter);
      const double decided = (1 - s) * settled.if_false + s * settled.if_true;
      if (run.cost(filter) == 0) return 0.0;
      return decided > 0 ? run.cost(filter) / decided : std::numeric_limits<double>::infinity();
    });
  }

 private:
  struct Settled {
    double if_true = 0;
    double if_false = 0;
  };

  static Settled in_conjunctions(const riffle::Run& run, int filter) {
    Settled settled{0, static_cast<double>(run.open_queries(filter))};
    for (const int query : run.queries_of(filter)) {
      if (run.pending_filters(query) == 1 && run.is_open(query)) ++settled.if_true;
    }
    return settled;
  }

  Settled in_formulas(const riffle::Run& run, int filter) {
    Settled& settled = settles_[filter];
    if (settled.if_true > 0) return settled;
    // Where no single outcome decides anything, the most shared filter for its cost goes first.
    settled.if_true = settled.if_false = 1e-6 * run.open_queries(filter);
    for (const int query : run.queries_of(filter)) {
      if (!run.is_open(query)) continue;
      if (run.answer_if(query, filter, true) != riffle::Outcome::Pending) ++settled.if_true;
      if (run.answer_if(query, filter, false) != riffle::Outcome::Pending) ++settled.if_false;
    }
    return settled;
  }

  std::vector<Settled> settles_;  ///< zero once one of the filter's formulas has changed
};

}  // namespace

RIFFLE_PLUGIN(QueryGreedy, "query-greedy")

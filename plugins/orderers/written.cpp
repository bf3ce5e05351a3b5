// No ordering at all: what short-circuit evaluation with shared outcomes does.
#include <common/pipeline_orderer.hpp>

namespace {

class Written : public riffle::common::PipelineOrderer {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Takes the queries, and each query's filters, as written";
    plugin.interleaves = true;
    plugin.ignores_open_edges = true;
  }

  int pick(riffle::Run& run) override {
    if (!run.has_formulas()) return PipelineOrderer::pick(run);
    for (const riffle::Term& term : run.remainder(first_open_query(run))) {
      if (riffle::is_leaf(term)) return term.filter;
    }
    return riffle::kNone;
  }
};

}  // namespace

RIFFLE_PLUGIN(Written, "written")

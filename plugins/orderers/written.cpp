// No ordering at all: what short-circuit evaluation with shared outcomes does.
#include <common/pipeline_orderer.hpp>

namespace {

class Written : public riffle::common::PipelineOrderer {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Takes the queries, and each query's filters, as written";
    plugin.interleaves = true;
  }
};

}  // namespace

RIFFLE_PLUGIN(Written, "written")

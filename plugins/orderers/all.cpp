// No early exit: the cost that ordering saves from. What the answer did not need counts as probes.
#include <riffle/orderer.hpp>

namespace {

class All : public riffle::Orderer {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Evaluates every filter that is not blocked, on every item";
    plugin.interleaves = true;
  }

  void item_begins(riffle::Run& /*run*/) override { next_probe_ = 0; }
  void item_resumes(riffle::Run& run) override { item_begins(run); }

  int pick(riffle::Run& run) override { return *run.ready().begin(); }

  int probe(riffle::Run& run) override {
    for (; next_probe_ < run.filter_count(); ++next_probe_) {
      if (run.is_pending(next_probe_)) return next_probe_;
    }
    return riffle::kNone;
  }

 private:
  int next_probe_ = 0;
};

}  // namespace

RIFFLE_PLUGIN(All, "all")

// The naive update that FilAda improves on: evaluate every filter on each of the next items.
#include <algorithm>
#include <common/sampling_updater.hpp>

namespace {

class Exhaustive : public riffle::common::SamplingUpdater {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Collects new samples by probing every filter that the answer did not need";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 4.2";
    plugin.interleaves = true;
    declare_sampling(plugin);
  }

  void item_begins(riffle::Run& /*run*/) override { last_probe_ = riffle::kNone; }
  void item_resumes(riffle::Run& run) override { item_begins(run); }

  int probe(riffle::Run& run) override {
    const auto filters = wanted();
    const auto next = std::find_if(std::ranges::upper_bound(filters, last_probe_), filters.end(),
                                   [&](int filter) { return run.is_pending(filter); });
    if (next == filters.end()) return riffle::kNone;
    return last_probe_ = *next;
  }

 private:
  int last_probe_ = riffle::kNone;
};

}  // namespace

RIFFLE_PLUGIN(Exhaustive, "exhaustive")

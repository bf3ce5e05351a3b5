// FilAda's update: answer the next items with filters drawn at random, each weighted by the samples
// that it still lacks, so that every sample also does some of the answering.
#include <common/sampling_updater.hpp>
#include <string>
#include <vector>

namespace {

class Resample : public riffle::common::SamplingUpdater {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Collects new samples by answering items in a weighted random order";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 4.2";
    plugin.interleaves = true;
    declare_sampling(plugin);
    plugin.param("updated_order", updated_order_, "What picks once only updated filters are ready")
        .one_of({"orderer", "random"});
  }

  int pick(riffle::Run& run) override {
    if (wanted().empty()) return riffle::kNone;
    weights_.clear();
    for (const int filter : wanted())
      weights_.push_back(run.is_ready(filter) ? missing(filter) : 0);
    if (const int drawn = run.random().weighted(weights_); drawn >= 0) return wanted()[drawn];

    // Left to the orderer, a guard might never run before its filter's queries are decided. The
    // draw is even, or a filter whose guard stays false would crowd out those nearly updated.
    guards_.clear();
    for (const int filter : wanted()) {
      if (!run.is_pending(filter) || run.open_queries(filter) == 0) continue;
      if (const int guard = ready_guard(run, filter); guard != riffle::kNone)
        guards_.push_back(guard);
    }
    if (!guards_.empty()) return guards_[run.random().below(guards_.size())];

    if (updated_order_ == "orderer") return riffle::kNone;
    return run.ready().least([&](int /*filter*/) { return run.random().uniform(); });
  }

 private:
  /// The first step towards making a pending filter ready.
  static int ready_guard(const riffle::Run& run, int filter) {
    for (const int guard : run.guards_of(filter)) {
      if (run.is_ready(guard)) return guard;
      if (run.is_pending(guard)) return ready_guard(run, guard);
    }
    return riffle::kNone;
  }

  std::string updated_order_ = "orderer";

  std::vector<double> weights_;
  std::vector<int> guards_;
};

}  // namespace

RIFFLE_PLUGIN(Resample, "resample")

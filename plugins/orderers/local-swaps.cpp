// LocalSwaps: A-Greedy between neighbours only. A profiled item is also shown to the filter after
// the one that dropped it, which gives the view's two diagonals, V[i, i] and V[i, i + 1].
#include <array>
#include <common/profiling_orderer.hpp>
#include <cstdint>
#include <deque>
#include <vector>

namespace riffle::common {
namespace {

/// Row i of the view: what the filters at i and i + 1 drop of the tuples that get as far as i.
class Neighbours {
 public:
  explicit Neighbours(std::int64_t since = 0) : since_(since) {}

  /// The number of the first tuple that it could count.
  std::int64_t since() const { return since_; }
  int drops(int which) const { return static_cast<int>(dropped_[which].size()); }

  void add(int which, std::int64_t tuple) { dropped_[which].push_back(tuple); }
  void forget_before(std::int64_t tuple) {
    for (std::deque<std::int64_t>& tuples : dropped_) {
      while (!tuples.empty() && tuples.front() < tuple) tuples.pop_front();
    }
  }
  void swap() { std::swap(dropped_[0], dropped_[1]); }

 private:
  std::int64_t since_;
  std::array<std::deque<std::int64_t>, 2> dropped_;
};

class LocalSwaps : public ProfilingOrderer {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "A-Greedy that only swaps neighbours, with one probe for a tuple";
    plugin.interleaves = true;
    declare_profiling(plugin);
  }

  void start(Run& run) override {
    ProfilingOrderer::start(run);
    for (const Pipeline& pipeline : pipelines()) {
      views_.push_back({std::vector<Neighbours>(pipeline.size() - 1)});
    }
  }

 private:
  struct View {
    std::vector<Neighbours> rows;
    std::int64_t tuples = 0;
  };

  Positions positions_to_profile(const Pipeline& /*pipeline*/, int dropped_at) const override {
    return {dropped_at + 1, dropped_at + 2};
  }

  void learn(Run& run, Pipeline& pipeline, ProfileTuple tuple) override {
    View& view = views_[pipeline.query()];
    const int dropper = dropped_at(pipeline, tuple);
    if (dropper > 0) view.rows[dropper - 1].add(1, view.tuples);
    if (dropper < std::ssize(view.rows)) {
      view.rows[dropper].add(0, view.tuples);
      if (tuple[pipeline.member_at(dropper + 1)]) view.rows[dropper].add(1, view.tuples);
    }
    ++view.tuples;
    for (int i = 0; i < std::ssize(view.rows); ++i) {
      view.rows[i].forget_before(view.tuples - window());
      if (view.tuples - view.rows[i].since() >= min_profiles()) correct(run, pipeline, view, i);
    }
  }

  void correct(const Run& run, Pipeline& pipeline, View& view, int i) {
    const auto cost = average_costs(run, pipeline);
    const auto found = violation(pipeline, i, i + 1, alpha(), [&](int member, int /*position*/) {
      return drop_rate(view.rows[i].drops(member == pipeline.member_at(i) ? 0 : 1),
                       cost(member, i));
    });
    if (!found) return;
    pipeline.swap(i, i + 1);
    view.rows[i].swap();
    // The rows on either side now pair filters that were never profiled together.
    for (const int row : {i - 1, i + 1}) {
      if (row >= 0 && row < std::ssize(view.rows)) view.rows[row] = Neighbours(view.tuples);
    }
    log_correction(run, pipeline, *found);
  }

  std::vector<View> views_;
};

}  // namespace
}  // namespace riffle::common

RIFFLE_PLUGIN(riffle::common::LocalSwaps, "local-swaps")

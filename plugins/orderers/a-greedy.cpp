// A-Greedy: run every filter on a sample of the dropped items, and keep the order greedy on that
// profile. Each filter drops the most for its cost among the items that get as far as it.
#include <common/matrix_view.hpp>
#include <common/profiling_orderer.hpp>
#include <string>
#include <vector>

namespace riffle::common {
namespace {

class AGreedy : public ProfilingOrderer {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "Keeps the greedy invariant over a window of profiled, dropped items";
    plugin.interleaves = true;
    declare_profiling(plugin);
  }

  void check(Run& run) override {
    constexpr std::size_t kMaxCells = 250'000'000;  // a gigabyte
    std::size_t cells = 0;
    for (int query = 0; query < run.query_count(); ++query) {
      cells += run.filters_of(query).size() * run.filters_of(query).size();
    }
    if (cells <= kMaxCells) return;
    throw BadInput("the matrix views would have " + std::to_string(cells) +
                   " cells, and the limit is " + std::to_string(kMaxCells) +
                   "; use shorter queries, or \"sweep\"");
  }

  void start(Run& run) override {
    ProfilingOrderer::start(run);
    for (const Pipeline& pipeline : pipelines()) views_.emplace_back(pipeline.size(), window());
  }

 private:
  void learn(Run& run, Pipeline& pipeline, ProfileTuple tuple) override {
    MatrixView& view = views_[pipeline.query()];
    view.add(pipeline, std::move(tuple));
    if (std::ssize(view.window()) < min_profiles()) return;
    if (const auto found =
            view.restore_invariant(pipeline, alpha(), average_costs(run, pipeline))) {
      log_correction(run, pipeline, *found);
    }
  }

  std::vector<MatrixView> views_;
};

}  // namespace
}  // namespace riffle::common

RIFFLE_PLUGIN(riffle::common::AGreedy, "a-greedy")

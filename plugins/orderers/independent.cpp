// Independent: A-Greedy on the assumption that filters are independent. Only the view's first row
// is kept, the unconditional drops, and the order is by those over cost.
#include <common/profiling_orderer.hpp>
#include <deque>
#include <vector>

namespace riffle::common {
namespace {

class Independent : public ProfilingOrderer {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "A-Greedy that keeps only unconditional selectivities";
    plugin.interleaves = true;
    declare_profiling(plugin);
  }

  void start(Run& run) override {
    ProfilingOrderer::start(run);
    for (const Pipeline& pipeline : pipelines()) {
      profiles_.push_back({{}, std::vector<int>(pipeline.size())});
    }
  }

 private:
  struct Profile {
    std::deque<ProfileTuple> window;
    std::vector<int> drops;  ///< V[1, j], by member

    void count(const ProfileTuple& tuple, int step) {
      for (std::size_t member = 0; member < tuple.size(); ++member) {
        if (tuple[member]) drops[member] += step;
      }
    }
  };

  void learn(Run& run, Pipeline& pipeline, ProfileTuple tuple) override {
    Profile& profile = profiles_[pipeline.query()];
    profile.count(tuple, +1);
    profile.window.push_back(std::move(tuple));
    if (std::ssize(profile.window) > window()) {
      profile.count(profile.window.front(), -1);
      profile.window.pop_front();
    }
    if (std::ssize(profile.window) < min_profiles()) return;

    const auto cost = average_costs(run, pipeline);
    const auto rate = [&](int member, int position) {
      return drop_rate(profile.drops[member], cost(member, position));
    };
    if (const auto found = first_violation(pipeline, 0, alpha(), rate)) {
      pipeline.sort(rate);
      log_correction(run, pipeline, *found);
    }
  }

  std::vector<Profile> profiles_;
};

}  // namespace
}  // namespace riffle::common

RIFFLE_PLUGIN(riffle::common::Independent, "independent")

// The brute-force pipeline: random shedding, whose recall is its sample rate (equation 1).
#include <common/brute_force.hpp>

namespace {

class RandomShedder : public riffle::Shedder {
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "A random sample of each window, as large as the deadline allows";
    plugin.citation = "Yu, He, Yang, Ye, Fan, Jing, Zhang and Wang, 2022, section 2.2";
    plugin.interleaves = true;
    plugin.param("reserve", reserve_, "The share of the deadline to leave unused")
        .at_least(0)
        .below(1);
  }

  void window_begins(riffle::Window& window) override {
    sample_.begin(window, reserve_);
    if (!window.is_warmup()) sample_.plan(window);
  }
  int next(riffle::Window& window) override { return sample_.next(window); }
  void item_ends(riffle::Window& /*window*/, const riffle::Answer& answer) override {
    sample_.learn(answer);
  }

  double reserve_ = 0;
  riffle::common::BruteForce sample_;
};

}  // namespace

RIFFLE_PLUGIN(RandomShedder, "random")

// Which filter next? A false filter settles every open query that it is in.
#include <riffle/orderer.hpp>

class MostSettled : public riffle::Orderer {
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Picks the filter expected to settle the most queries for its cost";
    plugin.param("floor", floor_, "The least chance of false that it assumes").above(0).at_most(1);
  }

  int pick(riffle::Run& run) override {
    return run.ready().least([&](int filter) {
      const double chance_of_false = std::max(1 - run.selectivity(filter), floor_);
      return run.cost(filter) / (chance_of_false * run.open_queries(filter));
    });
  }

  double floor_ = 0.01;
};

RIFFLE_PLUGIN(MostSettled, "most-settled")

// What are the items? Three coins, of which the first and the last swap their odds halfway. A
// workload may give columns instead (setup.columns), and leave the filters to the experiment.
#include <array>
#include <riffle/workload.hpp>

class Coins : public riffle::Workload {
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Three filters in one query, whose best order turns around halfway";
    plugin.param("items", items_, "Length of the stream").at_least(0);
  }

  void open(riffle::Setup& setup) override {
    const std::array filters{setup.add_filter({.name = "a", .cost = 1, .selectivity = kOdds[0]}),
                             setup.add_filter({.name = "b", .cost = 1, .selectivity = kOdds[1]}),
                             setup.add_filter({.name = "c", .cost = 1, .selectivity = kOdds[2]})};
    setup.add_query("all", filters);
    setup.length(items_);
    setup.knows_truth();
    key_ = setup.random().bits();
  }

  riffle::Batch next(riffle::Context& /*context*/) override {
    const std::int64_t rows = std::min<std::int64_t>(items_ - sent_, 1000);
    sent_ += rows;
    return rows > 0 ? riffle::Batch(rows) : riffle::Batch::end();
  }

  // Each toss has a random stream of its own, so every strategy meets the same outcomes.
  riffle::Result evaluate(int filter, const riffle::Item& item) override {
    riffle::Random toss(key_ + item.index() * kOdds.size() + filter);
    return toss.chance(true_selectivity(filter, item));
  }

  double true_selectivity(int filter, const riffle::Item& item) override {
    return kOdds[item.index() < items_ / 2 ? filter : 2 - filter];
  }

  static constexpr std::array kOdds{0.1, 0.5, 0.9};
  std::int64_t items_ = 3000;
  std::int64_t sent_ = 0;
  std::uint64_t key_ = 0;
};

RIFFLE_PLUGIN(Coins, "coins")

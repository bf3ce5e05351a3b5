// The generator of FilAda's section 6.1.1, with table 2's defaults: independent filters of random
// cost, selectivity and popularity, some of which change while the stream runs.
#include <common/random_queries.hpp>
#include <optional>

#include "drift.hpp"

namespace riffle::synthetic {
namespace {

/// The outcomes and true selectivities of one batch.
struct Draws {
  std::vector<std::uint8_t> outcomes;  ///< by row, then filter
  std::vector<std::vector<double>> concepts;
  std::vector<std::size_t> concept_of_row;
};

class Synthetic : public Workload {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "Random filters and queries whose selectivities change at known items";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 6.1.1 and table 2";
    plugin.param("items", items_, "Length of the stream").within(0, 1e15);
    plugin.param("filters", filters_, "Number of filters, called f0, f1, ...").within(1, 100'000);
    plugin.param("queries", queries_, "Number of queries, called q0, q1, ...").within(1, 1'000'000);
    plugin.param("cost", cost_, "Range of the filters' costs").at_least(0);
    plugin.param("popularity", popularity_, "Range of the number of queries that a filter is in")
        .at_least(0);
    plugin
        .param("formulas", formulas_,
               "Share of the queries that are random formulas of their filters; by default none")
        .within(0, 1);
    plugin.param("selectivity", selectivity_, "Range of the starting selectivities").within(0, 1);
    plugin.param("told", told_, "Whether strategies are told the starting selectivities");
    plugin.param("changed", drift_params_.changed, "Share of the filters that change").within(0, 1);
    plugin
        .param("timing", drift_params_.timing,
               "Each at its own item within the span; all at the span's start; or a new choice of "
               "filters every so many items")
        .one_of({"asynchronous", "synchronous", "periodic"});
    plugin.param("span", drift_params_.span, "The varying stage, as shares of the stream")
        .within(0, 1);
    plugin.param("every", drift_params_.every, "Items between periodic changes (the paper's kappa)")
        .at_least(1);
    plugin
        .param(
            "shape", drift_params_.shape,
            "A jump; a straight line; or items drawn more and more often from the new selectivity")
        .one_of({"sudden", "incremental", "gradual"});
    plugin
        .param("duration", drift_params_.duration,
               "Items that an incremental or gradual change takes")
        .within(1, 1e15);
    plugin
        .param("shift", drift_params_.shift,
               "How far a change moves a selectivity: down from above 0.5, else up")
        .within(0, 1);
  }

  void open(Setup& setup) override {
    std::vector<double> start;
    Random random = setup.random().fork();
    for (int filter = 0; filter < filters_; ++filter) {
      start.push_back(random.uniform(selectivity_.low, selectivity_.high));
      setup.add_filter({.name = "f" + std::to_string(filter),
                        .cost = random.uniform(cost_.low, cost_.high),
                        .selectivity = told_ ? start.back() : kUnknown});
    }
    common::add_random_queries(setup, setup.random().fork(), filters_, queries_, popularity_,
                               formulas_.value_or(0));
    drift_.emplace(drift_params_, std::move(start), items_, setup.random().fork(), setup);
    setup.length(items_);
    setup.knows_truth();
  }

  Batch next(Context& context) override {
    if (next_item_ == items_) return Batch::end();
    const std::int64_t row_bytes = filters_ * std::int64_t{1 + sizeof(double)};
    const std::int64_t rows =
        std::min({items_ - next_item_, kBatchBytes / row_bytes, std::int64_t{1024}});
    auto draws = std::make_shared<Draws>();
    draws->outcomes.resize(rows * filters_);
    Random random = context.random();  // A local copy stays in registers.
    std::uint8_t* outcome = draws->outcomes.data();
    for (std::int64_t row = 0; row < rows; ++row) {
      if (drift_->advance(next_item_++) || row == 0)
        draws->concepts.push_back(drift_->selectivities());
      draws->concept_of_row.push_back(draws->concepts.size() - 1);
      for (const double selectivity : drift_->selectivities())
        *outcome++ = random.chance(selectivity) ? 1 : 0;
    }
    context.random() = random;
    Batch batch(rows);
    batch.attach(std::move(draws));
    return batch;
  }

  Result evaluate(int filter, const Item& item) override {
    return item.attachment<Draws>().outcomes[item.row() * filters_ + filter] != 0;
  }

  double true_selectivity(int filter, const Item& item) override {
    const Draws& draws = item.attachment<Draws>();
    return draws.concepts[draws.concept_of_row[item.row()]][filter];
  }

 private:
  std::int64_t items_ = 3000;
  int filters_ = 100;
  int queries_ = 150;
  Range<double> cost_{8, 10};
  Range<int> popularity_{20, 30};
  Range<double> selectivity_{0, 0.25};
  std::optional<double> formulas_;
  bool told_ = true;
  DriftParams drift_params_;

  std::optional<Drift> drift_;
  std::int64_t next_item_ = 0;
};

}  // namespace
}  // namespace riffle::synthetic

RIFFLE_PLUGIN(riffle::synthetic::Synthetic, "synthetic")

// Filters in groups that agree on a set share of the items, and are independent between groups:
// the kind of stream that A-Greedy was made for. Selectivities, costs or the groups may change.
#include <common/random_queries.hpp>
#include <memory>
#include <numeric>
#include <optional>

#include "concept.hpp"
#include "truth.hpp"

namespace riffle::correlated {
namespace {

/// One batch. It never spans a change.
struct Draws {
  std::shared_ptr<const Concept> source;
  std::vector<std::uint8_t> outcomes;  ///< by row, then filter
};

class Correlated : public Workload {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "Groups of filters that agree, with drift in selectivity, cost or correlation";
    plugin.param("items", items_, "Length of the stream").within(0, 1e15);
    plugin.param("filters", filters_, "Number of filters, called f0, f1, ...").within(1, 100'000);
    plugin.param("group", group_size_, "Filters in a group; 1 makes all independent")
        .within(1, 1000);
    plugin
        .param("agreement", agreement_,
               "The chance that two filters of a group agree; never less than by chance alone")
        .within(0, 1);
    plugin.param("selectivity", selectivity_, "Range of the groups' selectivities").within(0, 1);
    plugin.param("cost", cost_, "Range of the filters' costs").at_least(0);
    plugin.param("queries", queries_, "Number of queries, called q0, q1, ...").within(1, 1'000'000);
    plugin
        .param("popularity", popularity_,
               "Range of the number of queries that a filter is in; by default a sixth of them")
        .at_least(0);
    plugin.param("told", told_, "Whether strategies are told the starting selectivities");
    plugin.param("drift", drift_, "What a change draws anew")
        .one_of({"none", "selectivity", "cost", "correlation", "all"});
    plugin.param("every", every_, "Items between changes; by default half the stream").at_least(1);
    plugin.param("changed", changed_, "Share of the groups that a change affects").within(0, 1);
  }

  void open(Setup& setup) override {
    concept_random_ = setup.random().fork();
    concept_ = first_concept();
    for (int filter = 0; filter < filters_; ++filter) {
      setup.add_filter({.name = "f" + std::to_string(filter),
                        .cost = drifts("cost") ? kUnknown : concept_->cost[filter],
                        .selectivity = told_ ? concept_->selectivity[filter] : kUnknown});
    }
    const int sixth = (queries_ + 5) / 6;
    common::add_random_queries(setup, setup.random().fork(), filters_, queries_,
                               popularity_.value_or(Range<int>{sixth, sixth}));
    period_ = drift_ == "none" ? items_ : std::min(every_.value_or((items_ + 1) / 2), items_);
    truth_.emplace(setup, period_, items_);
    truth_->log(0, nullptr, *concept_);
    setup.length(items_);
    setup.knows_truth();
  }

  Batch next(Context& context) override {
    if (next_item_ == items_) return Batch::end();
    if (next_item_ > 0 && next_item_ % period_ == 0) change();
    const std::int64_t rows = std::min({items_ - next_item_, period_ - next_item_ % period_,
                                        kBatchBytes / filters_, std::int64_t{1024}});
    auto draws = std::make_shared<Draws>(Draws{concept_, {}});
    draws->outcomes.resize(rows * filters_);
    for (std::int64_t row = 0; row < rows; ++row) {
      concept_->draw(context.random(),
                     std::span(draws->outcomes).subspan(row * filters_, filters_));
    }
    next_item_ += rows;
    Batch batch(rows);
    batch.attach(std::move(draws));
    return batch;
  }

  Result evaluate(int filter, const Item& item) override {
    const Draws& draws = item.attachment<Draws>();
    return Result(draws.outcomes[item.row() * filters_ + filter] != 0)
        .costing(draws.source->cost[filter]);
  }

  double true_selectivity(int filter, const Item& item) override {
    return item.attachment<Draws>().source->selectivity[filter];
  }

 private:
  bool drifts(const char* what) const { return drift_ == what || drift_ == "all"; }

  std::shared_ptr<const Concept> first_concept() {
    auto first = std::make_shared<Concept>();
    first->selectivity.resize(filters_);
    first->cost.resize(filters_);
    first->groups.resize((filters_ + group_size_ - 1) / group_size_);
    for (int filter = 0; filter < filters_; ++filter) {
      first->groups[filter / group_size_].filters.push_back(filter);
    }
    for (const Concept::Group& group : first->groups) {
      draw_selectivity(*first, group);
      draw_costs(*first, group);
    }
    first->couple(agreement_);
    return first;
  }

  void change() {
    auto next = std::make_shared<Concept>(*concept_);
    std::vector<int> chosen(next->groups.size());
    std::iota(chosen.begin(), chosen.end(), 0);
    concept_random_.shuffle(chosen);
    chosen.resize(std::llround(changed_ * static_cast<double>(chosen.size())));
    if (drifts("correlation")) regroup(*next, chosen);
    for (const int group : chosen) {
      if (drifts("selectivity")) draw_selectivity(*next, next->groups[group]);
      if (drifts("cost")) draw_costs(*next, next->groups[group]);
    }
    next->couple(agreement_);
    truth_->log(next_item_, concept_.get(), *next);
    concept_ = std::move(next);
  }

  void draw_selectivity(Concept& drawn, const Concept::Group& group) {
    const double s = concept_random_.uniform(selectivity_.low, selectivity_.high);
    for (const int filter : group.filters) drawn.selectivity[filter] = s;
  }

  void draw_costs(Concept& drawn, const Concept::Group& group) {
    for (const int filter : group.filters) {
      drawn.cost[filter] = concept_random_.uniform(cost_.low, cost_.high);
    }
  }

  /// Deals the chosen groups' filters out again. Each keeps its selectivity and its cost.
  void regroup(Concept& drawn, const std::vector<int>& chosen) {
    std::vector<int> deck;
    for (const int group : chosen) {
      for (const int filter : drawn.groups[group].filters) deck.push_back(filter);
    }
    concept_random_.shuffle(deck);
    auto card = deck.begin();
    for (const int group : chosen) {
      for (int& filter : drawn.groups[group].filters) filter = *card++;
    }
  }

  std::int64_t items_ = 300'000;
  int filters_ = 8;
  int group_size_ = 2;
  double agreement_ = 0.8;
  Range<double> selectivity_{0.25, 0.75};
  Range<double> cost_{1, 10};
  int queries_ = 1;
  std::optional<Range<int>> popularity_;
  bool told_ = true;
  std::string drift_ = "none";
  std::optional<std::int64_t> every_;
  double changed_ = 1;

  Random concept_random_;
  std::shared_ptr<const Concept> concept_;
  std::optional<Truth> truth_;
  std::int64_t period_ = 0;
  std::int64_t next_item_ = 0;
};

}  // namespace
}  // namespace riffle::correlated

RIFFLE_PLUGIN(riffle::correlated::Correlated, "correlated")

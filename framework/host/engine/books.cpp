#include "engine/books.hpp"

#include <cmath>

namespace riffle::host {

Books::Books(const Problem& problem, const Stream& stream, Evaluator& evaluator, Channel& channel,
             std::int64_t window, std::int64_t calibration_items)
    : problem(problem),
      stream(stream),
      evaluator(evaluator),
      channel(channel),
      graph(problem),
      estimates(problem),
      inapplicable(problem.filters.size()),
      feature_paid_(problem.features.size()),
      feature_payment_(problem.features.size()),
      evaluations_(problem.filters.size()) {
  for (const Filter& filter : problem.filters) filter_names_.push_back(filter.name.c_str());
  for (const Query& query : problem.queries) query_names_.push_back(query.name.c_str());
  for (const Chargeable& feature : problem.features) feature_names_.push_back(feature.name.c_str());
  state.size = sizeof state;
  state.filter_count = problem.filter_count();
  state.query_count = problem.query_count();
  state.feature_count = static_cast<std::int32_t>(problem.features.size());
  state.window = window;
  state.calibration_items = calibration_items;
  state.filter_names = filter_names_.data();
  state.query_names = query_names_.data();
  state.feature_names = feature_names_.data();
  state.queries_of = problem.queries_of.raw();
  state.filters_of = problem.filters_of.raw();
  state.guards_of = problem.guards_of.raw();
  state.features_of = problem.features_of.raw();
  state.cost_is_stated = estimates.own_cost.stated().data();
  state.feature_cost_is_stated = estimates.feature_cost.stated().data();
  state.selectivity_source = estimates.source.data();
  state.selectivity = estimates.selectivity.data();
  state.own_cost = estimates.own_cost.values().data();
  state.feature_cost = estimates.feature_cost.values().data();
  state.feature_paid = feature_paid_.data();
  state.feature_payment = feature_payment_.data();
  state.evaluations = evaluations_.data();
  graph.expose(state);
}

void Books::begin(const riffle_item& item) {
  evaluator.begin(item);
  if (stream.selects_queries()) {
    const riffle_lists& lists = item.batch->queries;
    applicable_ = {lists.values + lists.offsets[item.row],
                   lists.values + lists.offsets[item.row + 1]};
    graph.reset(applicable_);
    for (int filter = 0; filter < state.filter_count; ++filter) {
      if (graph.outcome(filter) == RIFFLE_BLOCKED) ++inapplicable[filter];
    }
  } else {
    graph.reset();
  }
  std::ranges::fill(feature_paid_, 0);
  signals_.clear();
  state.item = item.index;
  state.evaluation_count = 0;
  state.signal_count = 0;
  state.item_cost = 0;
}

const riffle_evaluation& Books::evaluate(int filter, std::uint8_t purpose, int plugin) {
  const Evaluator::Charge own = evaluator.filter(filter);
  bool revised = estimates.own_cost.observe(filter, own.cost);
  double cost = own.cost;
  for (const int feature : problem.features_of[filter]) {
    if (std::exchange(feature_paid_[feature], 1) != 0) continue;
    feature_payment_[feature] = evaluator.feature(feature).cost;
    revised |= estimates.feature_cost.observe(feature, feature_payment_[feature]);
    cost += feature_payment_[feature];
  }
  if (revised) {
    ++state.estimates_version;
  }
  state.costs_are_measured = evaluator.has_measured() ? 1 : 0;
  state.item_cost += cost;
  total_cost_ += cost;
  if (!std::isfinite(total_cost_)) [[unlikely]] {
    throw InputError(
        problem.filters[filter].where,
        "the costs add up to more than a number can hold; state them in a larger unit");
  }
  graph.apply(filter, own.outcome);
  return evaluations_[state.evaluation_count++] = {filter,  plugin, own.outcome,
                                                   purpose, cost,   own.cost};
}

void Books::add_signal(const riffle_signal& signal) {
  signals_.push_back(signal);
  state.signals = signals_.data();
  state.signal_count = static_cast<std::int32_t>(signals_.size());
}

ItemRecord Books::end() {
  evaluator.begin({});
  graph.sort_answers();
  return {.index = state.item,
          .cost = state.item_cost,
          .evaluations = std::span(evaluations_).first(state.evaluation_count),
          .matches = graph.matches(),
          .errors = graph.errors(),
          .applicable = applicable_};
}

}  // namespace riffle::host

#include "engine/books.hpp"

#include <cmath>

namespace riffle::host {

Books::Books(const Problem& problem, const Stream& stream, Evaluator& evaluator, Channel& channel,
             const Experiment& experiment)
    : problem(problem),
      stream(stream),
      evaluator(evaluator),
      channel(channel),
      estimates(problem),
      inapplicable(problem.filters.size()) {
  for (const Filter& filter : problem.filters) filter_names_.push_back(filter.name.c_str());
  for (const Query& query : problem.queries) query_names_.push_back(query.name.c_str());
  for (const Chargeable& feature : problem.features) feature_names_.push_back(feature.name.c_str());
  state.size = sizeof state;
  state.filter_count = problem.filter_count();
  state.query_count = problem.query_count();
  state.feature_count = static_cast<std::int32_t>(problem.features.size());
  state.window = experiment.window;
  state.calibration_items = experiment.calibrate;
  state.in_flight = experiment.in_flight;
  state.terms = problem.terms.data();
  state.first_term = problem.first_term.data();
  state.has_formulas = problem.has_formulas ? 1 : 0;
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
}

void Books::show(ItemState& item) {
  shown_ = &item;
  item.graph.expose(state);
  state.item = item.raw.index;
  state.slot = item.slot;
  state.feature_paid = item.feature_paid.data();
  state.feature_payment = item.feature_payment.data();
  state.evaluations = item.evaluations.data();
  state.evaluation_count = static_cast<std::int32_t>(item.evaluations.size());
  state.signals = item.signals.data();
  state.signal_count = static_cast<std::int32_t>(item.signals.size());
  state.item_cost = item.cost;
}

const riffle_evaluation& Books::evaluate(ItemState& item, int filter, std::uint8_t purpose,
                                         int plugin) {
  // In a large problem, these arrive from memory while the filter runs.
  const std::span<const int> queries = problem.queries_of[filter];
  __builtin_prefetch(queries.data());
  __builtin_prefetch(queries.data() + queries.size());
  const Charge own = evaluator.filter(item, filter);
  bool revised = estimates.own_cost.observe(filter, own.cost);
  double cost = own.cost;
  for (const int feature : problem.features_of[filter]) {
    if (std::exchange(item.feature_paid[feature], 1) != 0) continue;
    item.feature_payment[feature] = evaluator.feature(item, feature).cost;
    revised |= estimates.feature_cost.observe(feature, item.feature_payment[feature]);
    cost += item.feature_payment[feature];
  }
  if (revised) ++state.estimates_version;
  state.costs_are_measured = evaluator.till().has_measured() ? 1 : 0;
  total_cost_ += cost;
  if (!std::isfinite(total_cost_)) [[unlikely]] {
    throw InputError(
        problem.filters[filter].where,
        "the costs add up to more than a number can hold; state them in a larger unit");
  }
  return enter(item, {filter, plugin, own.outcome, purpose, cost, own.cost});
}

const riffle_evaluation& Books::enter(ItemState& item, const riffle_evaluation& evaluation) {
  item.graph.apply(evaluation.filter, evaluation.outcome);
  item.cost += evaluation.cost;
  item.evaluations.push_back(evaluation);
  // All that show() would change.
  state.item_cost = item.cost;
  ++state.evaluation_count;
  return item.evaluations.back();
}

void Books::add_signal(const riffle_signal& signal) {
  shown_->signals.push_back(signal);
  state.signals = shown_->signals.data();
  ++state.signal_count;
}

}  // namespace riffle::host

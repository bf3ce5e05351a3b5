#include "engine/evaluator.hpp"

#include <chrono>
#include <cmath>
#include <riffle/value.hpp>

namespace riffle::host {

using Clock = std::chrono::steady_clock;

Evaluator::Evaluator(const Problem& problem, const Stream& stream, Channel& channel)
    : problem_(problem),
      stream_(stream),
      channel_(channel),
      features_(stream.own_features()),
      filters_(stream.own_filters()) {}

Evaluator::Work Evaluator::bound_to(Instance& plugin) {
  Work work;
  work.plugin = &plugin;
  work.functions = plugin.functions<riffle_filter_functions>();
  return work;
}

void Evaluator::add_feature(Instance& plugin) {
  if (features_.emplace_back(bound_to(plugin)).functions.compute == nullptr) {
    plugin.refuse("it only passes or fails an item, and gives no value; move it to [filters]");
  }
}

void Evaluator::add_filter(Instance& plugin) { filters_.push_back(bound_to(plugin)); }

void Evaluator::start() {
  for (const auto* group : {&features_, &filters_}) {
    for (const Work& work : *group) {
      if (work.plugin != nullptr) work.plugin->call(work.functions.start);
    }
  }
}

Evaluator::Charge Evaluator::feature(int index) {
  Work& work = features_[index];
  if (work.done_for != item_.index) run(work, problem_.features[index], index, true);
  return work.charge;
}

Evaluator::Charge Evaluator::filter(int index) {
  Work& work = filters_[index];
  if (work.done_for == item_.index) return work.charge;
  const Filter& spec = problem_.filters[index];
  bool inputs_sound = true;
  for (const int needed : spec.features) inputs_sound &= feature(needed).outcome != RIFFLE_ERROR;
  if (inputs_sound) {
    run(work, spec, index, false);
  } else {
    work.done_for = item_.index;
    work.charge = {RIFFLE_ERROR, spec.stated_cost.value_or(0)};
  }
  return work.charge;
}

void Evaluator::run(Work& work, const Chargeable& spec, int index, bool is_feature) {
  riffle_result result{};
  result.size = sizeof result;
  const bool cost_is_given = spec.stated_cost || spec.cost_column != RIFFLE_NONE;
  Instance& plugin = work.plugin != nullptr ? *work.plugin : stream_.workload();
  const Clock::time_point started = cost_is_given ? Clock::time_point() : Clock::now();
  if (work.plugin != nullptr) {
    plugin.call(is_feature ? work.functions.compute : work.functions.evaluate, &item_, &result);
  } else {
    plugin.call(is_feature ? stream_.functions().compute : stream_.functions().evaluate, index,
                &item_, &result);
  }

  double cost = result.cost;
  if (cost_is_given) {
    cost = spec.stated_cost ? *spec.stated_cost : column_cost(spec);
  } else if (result.has_cost == 0) {
    cost = std::chrono::duration<double>(Clock::now() - started).count();
    if (!std::exchange(has_measured_, true)) channel_.emit(&Sink::on_measured_cost);
  } else if (!std::isfinite(cost) || cost < 0) {
    plugin.fail(
        fmt::format("it reported the cost {} for \"{}\" at item {}", cost, spec.name, item_.index));
  }
  has_reported_ = has_reported_ || (!cost_is_given && result.has_cost != 0);
  if (result.outcome < RIFFLE_FALSE || result.outcome > RIFFLE_ERROR) {
    plugin.fail(
        fmt::format("it gave \"{}\" an outcome that is not true, false or error", spec.name));
  }
  if (result.outcome == RIFFLE_ERROR && result.message != nullptr &&
      !std::exchange(work.warned, true)) {
    channel_.warn(fmt::format("\"{}\" had its first error at item {}: {}", spec.name, item_.index,
                              result.message));
  }
  if (is_feature) {
    work.value = result.value;
    work.bytes = Value(result.value).text();
    work.value.data = work.bytes.data();
  }
  work.done_for = item_.index;
  work.charge = {static_cast<std::uint8_t>(result.outcome), cost};
}

double Evaluator::column_cost(const Chargeable& spec) const {
  const Value cell(stream_.columns().read(spec.cost_column, item_));
  const std::optional<double> cost = cell.number();
  if (cost && std::isfinite(*cost) && *cost >= 0) return *cost;
  const std::string shown = cost ? fmt::format("{}", *cost) : fmt::format("\"{}\"", cell.text());
  throw InputError(spec.where,
                   fmt::format("\"{}\" takes its cost from column \"{}\", which is {} at item {}; "
                               "every cost must be a finite number of at least 0",
                               spec.name, stream_.columns().names()[spec.cost_column],
                               cell.missing() ? "empty" : shown, item_.index));
}

}  // namespace riffle::host

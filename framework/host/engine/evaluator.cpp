#include "engine/evaluator.hpp"

#include <algorithm>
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

void Evaluator::add_feature(Instance& plugin) {
  features_.push_back({&plugin, plugin.functions<riffle_filter_functions>()});
  if (features_.back().functions.compute == nullptr) {
    plugin.refuse("it only passes or fails an item, and gives no value; move it to [filters]");
  }
}

void Evaluator::add_filter(Instance& plugin) {
  filters_.push_back({&plugin, plugin.functions<riffle_filter_functions>()});
}

void Evaluator::start() {
  any_cost_is_given_ = std::ranges::any_of(problem_.filters, &Chargeable::cost_is_given) ||
                       std::ranges::any_of(problem_.features, &Chargeable::cost_is_given);
  for (const auto* group : {&features_, &filters_}) {
    for (const Work& work : *group) {
      if (work.plugin != nullptr) work.plugin->call(work.functions.start);
    }
  }
}

Charge Evaluator::feature(ItemState& item, int index) {
  ItemState::FilterResult& known = item.features[index];
  if (!item.has(known)) known = {item.raw.index, run(item, index, true)};
  return known.charge;
}

Charge Evaluator::filter(ItemState& item, int index) {
  ItemState::FilterResult& known = item.filters[index];
  if (item.has(known)) return known.charge;
  bool sound = true;
  for (const int needed : problem_.features_of[index])
    sound &= feature(item, needed).outcome != RIFFLE_ERROR;
  known = {item.raw.index, sound ? run(item, index, false) : Charge{RIFFLE_ERROR, 0}};
  return known.charge;
}

Charge Evaluator::run(ItemState& item, int index, bool is_feature) {
  Work& work = is_feature ? features_[index] : filters_[index];
  const Chargeable& spec = is_feature ? problem_.features[index] : problem_.filters[index];
  subject_ = &item;
  riffle_result result{};
  result.size = sizeof result;
  const bool cost_is_given = spec.cost_is_given();
  Instance& plugin = work.plugin != nullptr ? *work.plugin : stream_.workload();
  const Clock::time_point started = cost_is_given ? Clock::time_point() : Clock::now();
  if (work.plugin != nullptr) {
    plugin.call(is_feature ? work.functions.compute : work.functions.evaluate, &item.raw, &result);
  } else {
    plugin.call(is_feature ? stream_.functions().compute : stream_.functions().evaluate, index,
                &item.raw, &result);
  }
  subject_ = nullptr;

  double cost = result.cost;
  if (cost_is_given) {
    cost = spec.stated_cost ? *spec.stated_cost : column_cost(spec, item.raw);
  } else if (result.has_cost == 0) {
    cost = std::chrono::duration<double>(Clock::now() - started).count();
    if (!std::exchange(has_measured_, true)) channel_.emit(&Sink::on_measured_cost);
  } else if (!std::isfinite(cost) || cost < 0) {
    plugin.fail(fmt::format("it reported the cost {} for \"{}\" at item {}", cost, spec.name,
                            item.raw.index));
  }
  any_cost_is_given_ = any_cost_is_given_ || result.has_cost != 0;
  if (result.outcome < RIFFLE_FALSE || result.outcome > RIFFLE_ERROR) {
    plugin.fail(
        fmt::format("it gave \"{}\" an outcome that is not true, false or error", spec.name));
  }
  if (result.outcome == RIFFLE_ERROR && result.message != nullptr &&
      !std::exchange(work.warned, true)) {
    channel_.warn(fmt::format("\"{}\" had its first error at item {}: {}", spec.name,
                              item.raw.index, result.message));
  }
  if (is_feature) {
    ItemState::FeatureResult& kept = item.features[index];
    kept.value = result.value;
    kept.bytes = Value(result.value).text();
    kept.value.data = kept.bytes.data();
    kept.exact = std::string_view(result.exact, result.exact_length);
  }
  return {static_cast<std::uint8_t>(result.outcome), cost};
}

double Evaluator::column_cost(const Chargeable& spec, const riffle_item& item) const {
  const Value cell(stream_.columns().read(spec.cost_column, item));
  const std::optional<double> cost = cell.number();
  if (cost && std::isfinite(*cost) && *cost >= 0) return *cost;
  const std::string shown = cost ? fmt::format("{}", *cost) : fmt::format("\"{}\"", cell.text());
  throw InputError(spec.where,
                   fmt::format("\"{}\" takes its cost from column \"{}\", which is {} at item {}; "
                               "every cost must be a finite number of at least 0",
                               spec.name, stream_.columns().names()[spec.cost_column],
                               cell.missing() ? "empty" : shown, item.index));
}

}  // namespace riffle::host

#include "engine/evaluator.hpp"

namespace riffle::host {

Evaluator::Evaluator(const Experiment& experiment, const Problem& problem, const Stream& stream,
                     Channel& channel)
    : experiment_(experiment),
      problem_(problem),
      stream_(stream),
      channel_(channel),
      till_(stream.columns(), channel, experiment.budget),
      dispatcher_(problem, channel, till_) {
  for (int index = 0; index < stream.own_features(); ++index)
    features_.push_back({&ports_.emplace_back(stream, true, index), index});
  for (int index = 0; index < stream.own_filters(); ++index)
    filters_.push_back({&ports_.emplace_back(stream, false, index), index});
}

void Evaluator::add_feature(Instance& plugin) {
  FilterPort& port = ports_.emplace_back(plugin, true, problem_.features.back().calls,
                                         stream_.columns(), std::span<const Chargeable>());
  features_.push_back({&port, static_cast<int>(features_.size())});
}

std::vector<std::int32_t> Evaluator::add_filter(Instance& plugin) {
  FilterPort& port = ports_.emplace_back(plugin, false, problem_.filters.back().calls,
                                         stream_.columns(), problem_.features);
  filters_.push_back({&port, static_cast<int>(filters_.size())});
  return port.fields()->features();
}

void Evaluator::start() {
  if (experiment_.remember) dispatcher_.remember_in(*experiment_.remember);
  may_wait_ = till_.has_budget();
  for (auto* group : {&features_, &filters_}) {
    for (Work& work : *group) {
      FilterPort& port = *work.port;
      const Chargeable& spec = problem_.chargeable(port.is_feature(), work.index);
      if (spec.cost_is_given() || (spec.calls && spec.calls->overhead > 0)) till_.note_given();
      // Or each repeat would spend its budget on the same cheap filters.
      const bool is_billed = till_.has_budget() && port.fields() != nullptr &&
                             spec.cost_is_given() && spec.stated_cost != 0;
      const bool remembered =
          dispatcher_.remembers() && (is_billed || is_costly(port.is_feature(), work.index));
      work.may_hang = !port.plugin().use().plugin->declares(RIFFLE_CHEAP);
      work.is_simulated = port.fields() == nullptr && spec.stated_cost;
      work.stated_cost = spec.stated_cost.value_or(0);
      if (!spec.calls && !remembered) {
        port.start();
        continue;
      }
      work.queue = &dispatcher_.add_queue(port, work.index);
      work.queue->start();
      may_wait_ = true;
    }
  }
}

bool Evaluator::is_costly(bool is_feature, int index) const {
  const FilterPort& port = *(is_feature ? features_ : filters_)[index].port;
  return port.fields() != nullptr && !port.plugin().use().plugin->declares(RIFFLE_CHEAP);
}

bool Evaluator::obtain_all(ItemState& item, int filter) {
  if (item.has(item.filters[filter])) return true;
  bool sound = true;
  for (const int needed : problem_.features_of[filter]) {
    if (!obtain(item, features_[needed])) return false;
    sound &= item.features[needed].charge.outcome != RIFFLE_ERROR;
  }
  return !sound || obtain(item, filters_[filter]);
}

bool Evaluator::obtain(ItemState& item, Work& work) {
  if (item.has(item.result(work.is_feature, work.index))) return true;
  if (work.queue != nullptr) {
    dispatcher_.enqueue(*work.queue, item);
    return false;
  }
  if (!affords(item, work)) return false;
  run(item, work);
  return true;
}

bool Evaluator::affords(const ItemState& item, const Work& work) {
  if (!till_.has_budget()) return true;
  const Chargeable& spec = problem_.chargeable(work.is_feature, work.index);
  return till_.affords(spec.cost_is_given() ? till_.given_cost(spec, item.raw) : work.dearest);
}

Charge Evaluator::feature(ItemState& item, int index) {
  if (!item.has(item.features[index])) run_or_call(item, features_[index]);
  return item.features[index].charge;
}

Charge Evaluator::filter(ItemState& item, int index) {
  ItemState::Known& known = item.filters[index];
  if (item.has(known)) return known.charge;
  bool sound = true;
  for (const int needed : problem_.features_of[index])
    sound &= feature(item, needed).outcome != RIFFLE_ERROR;
  if (sound) {
    run_or_call(item, filters_[index]);
  } else {
    known = {item.raw.index, {RIFFLE_ERROR, 0}};
  }
  return known.charge;
}

/// Only an oracle's peek comes here without having obtained what it needs.
void Evaluator::run_or_call(ItemState& item, Work& work) {
  if (may_wait_) [[unlikely]] {
    if (work.queue != nullptr) return dispatcher_.call_now(*work.queue, item);
    if (!affords(item, work)) throw Halt{Ending::OverBudget};
  }
  run(item, work);
}

void Evaluator::run(ItemState& item, Work& work) {
  riffle_result result{};
  result.size = sizeof result;
  double cost = work.stated_cost;
  if (work.is_simulated) {
    const riffle_workload_functions& own = stream_.functions();
    stream_.workload().call(work.is_feature ? own.compute : own.evaluate, work.index, &item.raw,
                            &result);
    channel_.throw_if_stopped();
  } else {
    cost = run_through_port(item, work, result);
  }
  if (result.outcome != RIFFLE_FALSE && result.outcome != RIFFLE_TRUE) [[unlikely]]
    note_error(item, work, result);
  till_.spend(cost);
  if (work.is_feature) item.values[work.index].keep(result);
  item.result(work.is_feature, work.index) = {item.raw.index,
                                              {static_cast<std::uint8_t>(result.outcome), cost}};
}

/// Returns the cost.
double Evaluator::run_through_port(const ItemState& item, Work& work, riffle_result& result) {
  const Chargeable& spec = problem_.chargeable(work.is_feature, work.index);
  const bool cost_is_given = spec.cost_is_given();
  double cost = 0;
  {
    std::optional<Channel::Away> away;
    if (work.may_hang) away.emplace(channel_);
    const Clock::time_point started = cost_is_given ? Clock::time_point() : Clock::now();
    work.port->run(item, result);
    if (!cost_is_given) cost = result.has_cost != 0 ? result.cost : seconds_since(started);
  }
  // Ctrl-C also reaches a filter's child processes, so what comes with it may be false.
  channel_.throw_if_stopped();
  if (cost_is_given) return till_.given_cost(spec, item.raw);
  work.port->require_valid(result.outcome, cost, spec, item.raw.index);
  if (result.has_cost != 0) {
    till_.note_given();
  } else {
    till_.note_measured();
  }
  work.dearest = std::max(work.dearest, cost);
  return cost;
}

void Evaluator::note_error(const ItemState& item, Work& work, const riffle_result& result) {
  const Chargeable& spec = problem_.chargeable(work.is_feature, work.index);
  work.port->require_valid(result.outcome, 0, spec, item.raw.index);
  if (result.message != nullptr && !std::exchange(work.warned, true))
    channel_.warn(first_error_warning(spec, item.raw.index, result.message));
}

}  // namespace riffle::host

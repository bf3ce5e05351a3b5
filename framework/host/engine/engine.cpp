#include "engine/engine.hpp"

#include <numeric>

namespace riffle::host {

using Stage = ItemState::Stage;

Engine::Engine(Books& books)
    : books_(books),
      ledger_(books.state.window, books.estimates, books.channel),
      whole_graph_(books.problem),
      flying_(books.state.in_flight) {
  vacant_.push_back(&slots_.emplace_back(books.problem, whole_graph_, 0));
  books.show(slots_.front());  // A strategy may look at the graph before any item.
}

void Engine::add_strategist(Instance& plugin, const std::vector<int>& visible_columns) {
  const LoadedPlugin& loaded = *plugin.use().plugin;
  const bool late = books_.state.in_flight > 1 && !loaded.declares(RIFFLE_INTERLEAVES);
  const bool is_gate = plugin.role() == RIFFLE_GATE;
  if (late && (plugin.role() == RIFFLE_ORDERER || is_gate || loaded.declares(RIFFLE_PICKS)))
    refuse_in_flight(plugin);
  if (is_gate) keeper_->offer_service(plugin);
  Strategist& added = strategists_.emplace_back(plugin, books_, visible_columns);
  if (plugin.role() == RIFFLE_ORDERER) orderer_ = &added;
  if (plugin.role() == RIFFLE_UPDATER) {
    updater_ = &added;
    updater_is_late_ = late;
  }
  everyone_.push_back(&added);
  if (is_gate) {
    gate_ = &added;
  } else {
    (late ? late_ : live_).push_back(&added);
  }
  if (added.hooks.outcome_arrives != nullptr)
    (late ? late_listeners_ : live_listeners_).push_back(&added);
  plugin.call(added.hooks.check);
}

void Engine::start() {
  whole_graph_.keeps_open_edges = books_.open_edges_are_read;
  books_.evaluator.start();
  ledger_.start(orderer_->plugin.index());
}

void Engine::evaluate_everything() {
  exhaustive_ = true;
  const Lists tested_by = books_.problem.features_of.inverted(books_.state.feature_count);
  for (int feature = 0; feature < tested_by.size(); ++feature) {
    if (tested_by[feature].empty()) untested_features_.push_back(feature);
  }
}

// ---- The flight

bool Engine::has_room() const {
  if (flying_.empty()) return true;
  // An item that began now would only wait, on a pick made with less knowledge.
  if (books_.evaluator.dispatcher().is_congested()) return false;
  // The strategy starts from what all of calibration found.
  return !flying_.full() && admitted_ != books_.state.calibration_items && affords_another();
}

/// So that the end of a budget goes to whole items, and not to the first filters of many.
bool Engine::affords_another() const {
  const Till& till = books_.evaluator.till();
  if (!till.has_budget()) return true;
  double each = 0;
  for (const CostEstimates* costs : {&books_.estimates.own_cost, &books_.estimates.feature_cost})
    each = std::accumulate(costs->values().begin(), costs->values().end(), each);
  if (const std::int64_t ended = admitted_ - flying(); ended > 0)
    each = std::min(each, till.spent() / static_cast<double>(ended));
  return !till.is_short() && (flying() + 1) * each <= till.left();
}

ItemState& Engine::admit(Arrival arrival) {
  if (flying_.empty()) books_.evaluator.till().forget_shortage();
  if (vacant_.empty())
    vacant_.push_back(&slots_.emplace_back(books_.problem, whole_graph_, std::ssize(slots_)));
  ItemState& item = *vacant_.back();
  vacant_.pop_back();
  item.begin(std::move(arrival));
  const bool selects = selects_queries();
  if (selects) list_applicable(item);
  item.rewind(selects);
  for (int filter = 0; selects && filter < books_.state.filter_count; ++filter) {
    if (item.graph.outcome(filter) == RIFFLE_BLOCKED) ++books_.inapplicable[filter];
  }
  item.stage = exhaustive_ || calibrating() ? Stage::Everything : Stage::Begin;
  ++admitted_;
  flying_.push_back(&item);
  return *(newcomer_ = &item);
}

bool Engine::selects_queries() const {
  // A recording keeps every outcome, so that a replay may ask for any query at any item.
  return books_.stream.selects_queries() || (books_.problem.has_spans && !exhaustive_);
}

void Engine::list_applicable(ItemState& item) const {
  const std::vector<Query>& queries = books_.problem.queries;
  if (books_.stream.selects_queries()) {
    const auto selected = ItemState::applicable_queries(item.raw);
    item.applicable.assign(selected.begin(), selected.end());
  } else {
    item.applicable.resize(queries.size());
    std::iota(item.applicable.begin(), item.applicable.end(), 0);
  }
  std::erase_if(item.applicable, [&](int query) {
    return item.raw.index < queries[query].from || item.raw.index >= queries[query].until;
  });
}

ItemState* Engine::next_decided() {
  if (leaving_ != nullptr) {
    leaving_->batch.reset();
    vacant_.push_back(std::exchange(leaving_, nullptr));
  }
  if (newcomer_ != nullptr) advance(*std::exchange(newcomer_, nullptr));
  while (!flying_.empty()) {
    ItemState& oldest = *flying_.front();
    if (oldest.stage == Stage::Answered) advance(oldest);
    if (keeper_ && keeper_->was_overdrawn()) reopen_answered();
    if (oldest.stage == Stage::Ended) {
      flying_.pop_front();
      books_.channel.release(oldest.held);
      oldest.graph.sort_answers();
      return leaving_ = &oldest;
    }
    ItemState* woken = books_.evaluator.dispatcher().take_woken();
    if (woken == nullptr) break;
    advance(*woken);
  }
  return nullptr;
}

void Engine::reopen_answered() {
  for (ItemState* item : flying_) {
    if (item->stage != Stage::Answered) continue;
    item->stage = Stage::Withdrawn;
    advance(*item);
  }
}

void Engine::record(const ItemRecord& item) {
  ledger_.add(item);
  if (ledger_.items() == books_.state.calibration_items) adopt_calibration();
  ledger_.close_window(false);
}

void Engine::ground() {
  turn_away();
  books_.evaluator.dispatcher().close();
  for (ItemState& item : slots_) item.batch.reset();  // The rows go before their workload does.
}

void Engine::finish() {
  if (strategy_began_) call_all(everyone_, &riffle_strategy_functions::finish);
}

void Engine::call_all(const Audience& audience, Hook hook) {
  for (Strategist* strategist : audience) strategist->plugin.call(strategist->hooks.*hook);
}

void Engine::adopt_calibration() {
  Estimates& estimates = books_.estimates;
  for (int filter = 0; filter < books_.state.filter_count; ++filter) {
    const OutcomeCounts& counts = ledger_.counts(filter);
    if (counts.observations == 0 || estimates.source[filter] == RIFFLE_FROM_EXPERIMENT) continue;
    estimates.selectivity[filter] =
        static_cast<double>(counts.passes) / static_cast<double>(counts.observations);
    estimates.source[filter] = RIFFLE_FROM_CALIBRATION;
  }
  ++books_.state.estimates_version;
}

// ---- One item. A step returns false if the item must wait, and is taken again when it is woken.

void Engine::turn_to(ItemState& item) {
  books_.current = &item;
  books_.show(item);
  // So that the log has each item's decisions together, and none of an item that never ended.
  if (books_.state.in_flight > 1) books_.channel.hold_in(&item.held);
}

void Engine::turn_away() {
  books_.current = nullptr;
  books_.channel.hold_in(nullptr);
}

void Engine::advance(ItemState& item) {
  turn_to(item);
  if (item.stage != Stage::Everything) {
    if (take_steps(item)) item.stage = Stage::Ended;
  } else if (evaluate_all(item)) {
    if (keeper_) keeper_->close(item);
    item.stage = Stage::Ended;
  }
  turn_away();
}

bool Engine::take_steps(ItemState& item) {
  const bool resumes = std::exchange(last_heard_of_, item.raw.index) != item.raw.index;
  if (item.stage == Stage::Begin) {
    if (!std::exchange(strategy_began_, true))
      call_all(everyone_, &riffle_strategy_functions::start);
    if (gate_ != nullptr) keeper_->grant(item, *gate_);
    call_all(live_, &riffle_strategy_functions::item_begins);
    item.stage = Stage::Picks;
  } else if (resumes) {
    call_all(live_, &riffle_strategy_functions::item_resumes);
    if (gate_ != nullptr) gate_->plugin.call(gate_->hooks.item_resumes);
  }
  if (item.stage == Stage::Picks) {
    if (!pick_until_decided(item)) return false;
    item.stage = Stage::OrdererProbes;
  }
  if (item.stage == Stage::OrdererProbes) {
    if (!take_probes(item, *orderer_)) return false;
    item.stage = Stage::UpdaterProbes;
  }
  if (item.stage == Stage::UpdaterProbes) {
    if (updater_ != nullptr && !updater_is_late_ && !take_probes(item, *updater_)) return false;
    item.stage = Stage::Withdrawn;
  }
  if (item.stage == Stage::Withdrawn) {
    if (gate_ != nullptr && !answer_withdrawn(item)) return false;
    item.stage = Stage::Answered;
  }
  if (item.stage == Stage::Answered) {
    if (&item != flying_.front()) return false;
    if (gate_ != nullptr) keeper_->confirm(item);
    item.stage = Stage::Confirmed;
  }
  if (item.stage == Stage::Confirmed) {
    if (gate_ != nullptr && !answer_withdrawn(item)) return false;
    item.stage = Stage::LateProbes;
    if (!late_.empty()) replay(item);
  }
  if (updater_is_late_ && !take_probes(item, *updater_)) return false;
  if (keeper_) keeper_->close(item);
  call_all(everyone_, &riffle_strategy_functions::item_ends);
  ++books_.state.items_seen;
  return true;
}

bool Engine::pick_until_decided(ItemState& item) {
  if (item.wanted != RIFFLE_NONE &&
      !evaluate(item, std::exchange(item.wanted, RIFFLE_NONE), RIFFLE_FOR_ANSWER, item.wanted_by))
    return false;
  const bool updater_picks =
      updater_ != nullptr && !updater_is_late_ && updater_->hooks.pick != nullptr;
  while (!item.graph.decided()) {
    Strategist* picker = updater_;
    int filter = updater_picks ? picker->plugin.call(picker->hooks.pick) : RIFFLE_NONE;
    if (filter == RIFFLE_NONE) {
      picker = orderer_;
      filter = picker->plugin.call(picker->hooks.pick);
    }
    picker->require_filter(filter, "picked");
    if (!item.graph.is_ready(filter)) [[unlikely]] {
      picker->plugin.fail(fmt::format(
          "at item {} it picked \"{}\", which {}; pick from run.ready()", books_.state.item,
          books_.problem.filters[filter].name, item.graph.why_not_ready(filter)));
    }
    if (!evaluate(item, filter, RIFFLE_FOR_ANSWER, picker->plugin.index())) return false;
  }
  return true;
}

bool Engine::take_probes(ItemState& item, Strategist& asker) {
  if (asker.hooks.probe == nullptr) return true;
  for (int filter = std::exchange(item.wanted, RIFFLE_NONE);; filter = RIFFLE_NONE) {
    if (filter == RIFFLE_NONE) filter = asker.plugin.call(asker.hooks.probe);
    if (filter == RIFFLE_NONE) return true;
    asker.require_filter(filter, "probed");
    if (item.graph.outcome(filter) != RIFFLE_PENDING) {
      asker.plugin.fail(fmt::format("at item {} it probed \"{}\", which {}; see run.is_pending()",
                                    books_.state.item, books_.problem.filters[filter].name,
                                    item.graph.why_not_ready(filter)));
    }
    if (!evaluate_after_guards(item, filter, RIFFLE_FOR_PROBE, asker.plugin.index())) return false;
  }
}

/// By the estimates and in the gate's name, since the orderer has been told that they are
/// closed.
bool Engine::answer_withdrawn(ItemState& item) {
  if (item.stage == Stage::Withdrawn) keeper_->withdraw_stale(item);
  for (int filter = std::exchange(item.wanted, RIFFLE_NONE);; filter = RIFFLE_NONE) {
    if (filter == RIFFLE_NONE) filter = keeper_->owed_filter(item);
    if (filter == RIFFLE_NONE) return true;
    if (!evaluate_after_guards(item, filter, RIFFLE_FOR_ANSWER, gate_->plugin.index()))
      return false;
  }
}

bool Engine::evaluate_all(ItemState& item) {
  for (int filter = std::max(item.wanted, 0); filter < books_.state.filter_count; ++filter) {
    if (!evaluate_after_guards(item, filter, RIFFLE_FOR_CALIBRATION, RIFFLE_NONE)) return false;
  }
  return std::ranges::all_of(untested_features_, [&](int feature) {
    return books_.evaluator.obtain_feature(item, feature);
  });
}

bool Engine::evaluate_after_guards(ItemState& item, int filter, std::uint8_t purpose, int plugin) {
  const auto pending = [&] { return item.graph.outcome(filter) == RIFFLE_PENDING; };
  for (const int guard : books_.problem.guards_of[filter]) {
    if (!pending() || evaluate_after_guards(item, guard, purpose, plugin)) continue;
    item.wanted = filter;
    return false;
  }
  return !pending() || evaluate(item, filter, purpose, plugin);
}

bool Engine::evaluate(ItemState& item, int filter, std::uint8_t purpose, int plugin) {
  if (!books_.evaluator.obtain_filter(item, filter)) {
    item.wanted = filter;
    item.wanted_by = plugin;
    return false;
  }
  const riffle_evaluation& evaluation = books_.evaluate(item, filter, purpose, plugin);
  if (purpose == RIFFLE_FOR_CALIBRATION) return true;
  for (Strategist* listener : live_listeners_)
    listener->plugin.call(listener->hooks.outcome_arrives, &evaluation);
  if (item.stage != Stage::LateProbes) return true;
  for (Strategist* listener : late_listeners_)
    listener->plugin.call(listener->hooks.outcome_arrives, &evaluation);
  return true;
}

/// Takes the item from its beginning again, for those who have heard nothing of it.
void Engine::replay(ItemState& item) {
  const std::vector<riffle_evaluation> made = item.evaluations;
  item.rewind(selects_queries());
  books_.show(item);
  call_all(late_, &riffle_strategy_functions::item_begins);
  for (const riffle_evaluation& evaluation : made) {
    // An updater that was built for release 0.1 does not say whether it picks.
    if (updater_is_late_ && updater_->hooks.pick != nullptr && !item.graph.decided() &&
        updater_->plugin.call(updater_->hooks.pick) != RIFFLE_NONE)
      refuse_in_flight(updater_->plugin);
    for (const int feature : books_.problem.features_of[evaluation.filter])
      item.feature_paid[feature] = 1;
    books_.enter(item, evaluation);
    for (Strategist* listener : late_listeners_)
      listener->plugin.call(listener->hooks.outcome_arrives, &evaluation);
  }
}

}  // namespace riffle::host

#include "engine/engine.hpp"

namespace riffle::host {

Engine::Engine(Books& books)
    : books_(books),
      ledger_(books.state.window, books.estimates, books.channel),
      whole_graph_(books.problem),
      item_(books.problem, whole_graph_) {
  books.show(item_);  // A strategy may look at the graph before any item.
}

void Engine::add_strategist(Instance& plugin, const std::vector<int>& visible_columns) {
  Strategist& added = strategists_.emplace_back(plugin, books_, visible_columns);
  if (plugin.role() == RIFFLE_ORDERER) orderer_ = &added;
  if (plugin.role() == RIFFLE_UPDATER) updater_ = &added;
  if (added.hooks.outcome_arrives != nullptr) outcome_listeners_.push_back(&added);
  plugin.call(added.hooks.check);
}

void Engine::start() {
  books_.evaluator.start();
  ledger_.start(orderer_->plugin.index());
}

ItemState& Engine::decide(const riffle_item& arrival) {
  ItemState& item = item_;
  const bool selects_queries = books_.stream.selects_queries();
  item.begin(arrival, selects_queries);
  for (int filter = 0; selects_queries && filter < books_.state.filter_count; ++filter) {
    if (item.graph.outcome(filter) == RIFFLE_BLOCKED) ++books_.inapplicable[filter];
  }
  books_.current = &item;
  books_.show(item);
  if (exhaustive_ || calibrating()) {
    for (int filter = 0; filter < books_.state.filter_count; ++filter) {
      evaluate_after_guards(item, filter, RIFFLE_FOR_CALIBRATION, RIFFLE_NONE);
    }
  } else {
    if (!std::exchange(strategy_began_, true)) call_all(&riffle_strategy_functions::start);
    call_all(&riffle_strategy_functions::item_begins);
    pick_until_decided(item);
    take_probes(item, *orderer_);
    if (updater_ != nullptr) take_probes(item, *updater_);
    call_all(&riffle_strategy_functions::item_ends);
    ++books_.state.items_seen;
  }
  books_.current = nullptr;
  item.graph.sort_answers();
  return item;
}

void Engine::record(const ItemRecord& item) {
  ledger_.add(item);
  if (ledger_.items() == books_.state.calibration_items) adopt_calibration();
  ledger_.close_window(false);
}

void Engine::finish() {
  if (strategy_began_) call_all(&riffle_strategy_functions::finish);
}

void Engine::call_all(Hook hook) {
  for (Strategist& strategist : strategists_) strategist.plugin.call(strategist.hooks.*hook);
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

void Engine::pick_until_decided(ItemState& item) {
  const bool updater_picks = updater_ != nullptr && updater_->hooks.pick != nullptr;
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
    evaluate(item, filter, RIFFLE_FOR_ANSWER, picker->plugin.index());
  }
}

void Engine::take_probes(ItemState& item, Strategist& asker) {
  if (asker.hooks.probe == nullptr) return;
  for (int filter = 0; (filter = asker.plugin.call(asker.hooks.probe)) != RIFFLE_NONE;) {
    asker.require_filter(filter, "probed");
    if (item.graph.outcome(filter) != RIFFLE_PENDING) {
      asker.plugin.fail(fmt::format("at item {} it probed \"{}\", which {}; see run.is_pending()",
                                    books_.state.item, books_.problem.filters[filter].name,
                                    item.graph.why_not_ready(filter)));
    }
    evaluate_after_guards(item, filter, RIFFLE_FOR_PROBE, asker.plugin.index());
  }
}

void Engine::evaluate_after_guards(ItemState& item, int filter, std::uint8_t purpose, int plugin) {
  const auto pending = [&] { return item.graph.outcome(filter) == RIFFLE_PENDING; };
  for (const int guard : books_.problem.guards_of[filter]) {
    if (pending()) evaluate_after_guards(item, guard, purpose, plugin);
  }
  if (pending()) evaluate(item, filter, purpose, plugin);
}

void Engine::evaluate(ItemState& item, int filter, std::uint8_t purpose, int plugin) {
  const riffle_evaluation& evaluation = books_.evaluate(item, filter, purpose, plugin);
  if (purpose == RIFFLE_FOR_CALIBRATION) return;
  for (Strategist* listener : outcome_listeners_) {
    listener->plugin.call(listener->hooks.outcome_arrives, &evaluation);
  }
}

}  // namespace riffle::host

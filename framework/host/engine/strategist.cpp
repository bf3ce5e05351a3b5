#include "engine/strategist.hpp"

#include <cmath>
#include <limits>
#include <riffle/value.hpp>

namespace riffle::host {

template <class Body>
auto Strategist::serve(void* context, Body body) {
  auto& self = *static_cast<Strategist*>(context);
  return self.plugin.serve([&] { return body(self); });
}

Strategist::Strategist(Instance& plugin, Books& books, const std::vector<int>& visible_columns)
    : plugin(plugin),
      hooks(plugin.role() == RIFFLE_SHEDDER ? riffle_strategy_functions{}
                                            : plugin.functions<riffle_strategy_functions>()),
      books_(books),
      fields_(plugin, books.stream.columns(), books.stream.columns().view(visible_columns),
              books.current) {
  books.open_edges_are_read |= !plugin.use().plugin->declares(RIFFLE_IGNORES_OPEN_EDGES);
  offer_strategy_service();
  if (plugin.use().plugin->is_oracle()) offer_oracle_service();
  plugin.create();
}

void Strategist::offer_strategy_service() {
  strategy_.size = sizeof strategy_;
  strategy_.context = this;
  strategy_.state = &books_.state;
  strategy_.signal = [](void* context, const riffle_signal* signal) {
    serve(context, [&](Strategist& self) { self.signal(*signal); });
  };
  strategy_.decide = [](void* context, const char* kind, std::int32_t filter, double statistic,
                        double threshold, double value) {
    serve(context,
          [&](Strategist& self) { self.decide(kind, filter, statistic, threshold, value); });
  };
  strategy_.set_selectivity = [](void* context, std::int32_t filter, double value,
                                 std::int32_t logged) {
    serve(context, [&](Strategist& self) {
      self.check_estimate("selectivity", filter, value, 1);
      const double before = std::exchange(self.books_.estimates.selectivity[filter], value);
      ++self.books_.state.estimates_version;
      if (logged != 0) self.decide("selectivity", filter, before, kUnknown, value);
    });
  };
  strategy_.set_cost = [](void* context, std::int32_t filter, double value, std::int32_t logged) {
    serve(context, [&](Strategist& self) {
      self.check_estimate("cost", filter, value, std::numeric_limits<double>::max());
      const double before = self.books_.estimates.own_cost.values()[filter];
      self.books_.estimates.own_cost.set(filter, value);
      ++self.books_.state.estimates_version;
      if (logged != 0) self.decide("cost", filter, before, kUnknown, value);
    });
  };
  strategy_.set_feature_cost = [](void* context, std::int32_t feature, double value) {
    serve(context, [&](Strategist& self) { self.set_feature_cost(feature, value); });
  };
  strategy_.set_updating = [](void* context, std::int32_t updating) {
    serve(context, [&](Strategist& self) {
      self.require_updater();
      const std::int32_t now = updating != 0 ? 1 : 0;
      if (std::exchange(self.books_.state.updating, now) == now) return;
      self.decide(now != 0 ? "update-start" : "update-end", kNone, kUnknown, kUnknown, kUnknown);
    });
  };
  plugin.offer(RIFFLE_STRATEGY_SERVICE, &strategy_);
}

void Strategist::offer_oracle_service() {
  oracle_.size = sizeof oracle_;
  oracle_.context = this;
  oracle_.knows_truth = books_.stream.knows_truth() ? 1 : 0;
  oracle_.true_selectivity = [](void* context, std::int32_t filter) {
    return serve(context, [&](Strategist& self) {
      self.require_filter(filter, "asked about");
      const ItemState& item = self.require_item();
      const Stream& stream = self.books_.stream;
      if (!stream.knows_truth() || filter >= stream.own_filters()) return kUnknown;
      return stream.workload().call(stream.functions().true_selectivity, filter, &item.raw);
    });
  };
  oracle_.peek = [](void* context, std::int32_t filter, double* own_cost) {
    return serve(context, [&](Strategist& self) -> std::int32_t {
      self.require_filter(filter, "peeked at");
      return self.peek(self.require_item(), filter, *own_cost);
    });
  };
  plugin.offer(RIFFLE_ORACLE_SERVICE, &oracle_);
}

void Strategist::signal(const riffle_signal& signal) {
  if (signal.kind < 0 || signal.kind >= std::ssize(kSignalNames)) {
    plugin.fail(fmt::format("it raised a signal of the unknown kind {}", signal.kind));
  }
  if (signal.kind != RIFFLE_ALL_CHANGED) require_filter(signal.filter, "signalled about");
  if (signal.estimate < 0 || signal.estimate > 1) {
    plugin.fail(fmt::format("its signal carries the selectivity {}", signal.estimate));
  }
  decide(kSignalNames[signal.kind], signal.filter, signal.statistic, signal.threshold,
         signal.estimate);
  ++signals_raised[signal.kind];
  if (!plugin.use().shadow) books_.add_signal(signal);
}

void Strategist::decide(std::string_view kind, int filter, double statistic, double threshold,
                        double value) {
  if (kind.empty() || kind.size() > kMaxKindBytes) {
    plugin.fail(
        fmt::format("a decision's kind has 1 to {} bytes, unlike \"{}\"", kMaxKindBytes, kind));
  }
  if (filter != kNone) require_filter(filter, "decided about");
  books_.channel.add_decision(
      {books_.state.item, plugin.index(), kind, filter, statistic, threshold, value});
}

void Strategist::require_filter(int filter, const char* doing) const {
  if (filter >= 0 && filter < books_.state.filter_count) return;
  plugin.fail(fmt::format("at item {} it {} filter {}, but the filters are 0 to {}",
                          books_.state.item, doing, filter, books_.state.filter_count - 1));
}

void Strategist::require_updater() const {
  if (plugin.role() != RIFFLE_UPDATER) plugin.fail("only the updater may revise the estimates");
}

ItemState& Strategist::require_item() const {
  if (books_.current == nullptr) plugin.fail("an oracle can ask only during an item");
  return books_.shown();
}

void Strategist::check_estimate(const char* what, int filter, double value, double max) const {
  require_updater();
  require_filter(filter, "estimated");
  require_within(what, books_.problem.filters[filter], value, max);
}

void Strategist::require_within(const char* what, const Chargeable& of, double value,
                                double max) const {
  if (value >= 0 && value <= max) return;
  plugin.fail(fmt::format("at item {} it estimated the {} of \"{}\" as {}", books_.state.item, what,
                          of.name, std::isnan(value) ? "NaN" : fmt::format("{}", value)));
}

void Strategist::set_feature_cost(int feature, double value) {
  require_updater();
  if (feature < 0 || feature >= books_.state.feature_count) {
    plugin.fail(fmt::format("at item {} it estimated feature {}, but there are {} features",
                            books_.state.item, feature, books_.state.feature_count));
  }
  require_within("cost", books_.problem.features[feature], value,
                 std::numeric_limits<double>::max());
  books_.estimates.feature_cost.set(feature, value);
  ++books_.state.estimates_version;
}

std::uint8_t Strategist::peek(ItemState& item, int filter, double& own_cost) {
  own_cost = 0;
  if (item.graph.outcome(filter) == RIFFLE_BLOCKED) return RIFFLE_BLOCKED;
  for (const int guard : books_.problem.guards_of[filter]) {
    if (item.has(item.filters[filter])) break;  // Its guards were true, then.
    double ignored = 0;
    if (peek(item, guard, ignored) != RIFFLE_TRUE) return RIFFLE_BLOCKED;
  }
  const Charge charge = books_.evaluator.filter(item, filter);
  own_cost = charge.cost;
  return charge.outcome;
}

}  // namespace riffle::host

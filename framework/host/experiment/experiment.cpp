#include "experiment/experiment.hpp"

#include <cmath>
#include <limits>

#include "experiment/strategies.hpp"
#include "plugin/paths.hpp"
#include "support/limits.hpp"

namespace riffle::host {
namespace {

constexpr std::int64_t kAny = std::numeric_limits<std::int64_t>::max();

/// A new strategy comes first, so that the other overrides can reach into it in any order.
void apply_overrides(Node& file, const std::vector<Override>& overrides, const Registry& registry) {
  const std::vector<std::string> whole_strategy{"strategy"};
  for (const Override& change : overrides) {
    if (change.path == whole_strategy) apply_override(file, change);
  }
  const Strategies strategies(registry);
  file.set("strategy", strategies.expand(file.find("strategy")));
  for (const Override& change : overrides) {
    if (change.path == whole_strategy) continue;
    apply_override(file, change);
    if (change.path[0] == "strategy")
      file.set("strategy", strategies.expand(file.find("strategy")));
  }
}

void read_settings(const Node& file, Experiment& experiment) {
  const auto integer = [&](const char* key, std::int64_t fallback, std::int64_t min,
                           std::int64_t max) {
    const Node* given = file.find(key);
    const std::int64_t value = given != nullptr ? given->as_integer(min, max) : fallback;
    experiment.config.set(key, Node::of_integer(value));
    return value;
  };
  experiment.seed = integer("seed", experiment.seed, 0, kAny);
  experiment.window = integer("window", experiment.window, 1, limits::kWindow);
  experiment.calibrate = integer("calibrate", experiment.calibrate, 0, kAny);
  if (file.find("limit") != nullptr) experiment.limit = integer("limit", 0, 0, kAny);
  experiment.compression = static_cast<int>(integer("compression", experiment.compression, 0, 9));

  if (file.find("in_flight") != nullptr)
    experiment.in_flight = static_cast<int>(integer("in_flight", 1, 1, limits::kInFlight));
  if (const Node* budget = file.find("budget")) {
    experiment.budget = budget->as_real(0, INFINITY);
    experiment.config.set("budget", Node::of_real(*experiment.budget));
  }
  if (const Node* given = file.find("remember")) {
    if (given->as_text().empty()) given->refuse(R"(a file, such as "paid.db")");
    Node path = *given;
    path.text = absolute_path(given->text, given->where);
    experiment.remember = experiment.config.set("remember", std::move(path));
  }

  if (const Node* log = file.find("log")) {
    if (log->text != "full" && log->text != "windows") log->refuse(R"("full" or "windows")");
    experiment.full_log = log->text == "full";
  }
  experiment.config.set("log", Node::of_text(experiment.full_log ? "full" : "windows"));
  if (const Node* visible = file.find("visible")) {
    experiment.visible = visible->as_texts();
    experiment.config.set("visible", *visible);
  }
}

std::vector<FilterEntry> read_entries(const Node& file, const std::string& section,
                                      Registry& registry, Node& config) {
  std::vector<FilterEntry> entries;
  const Node* table = file.find(section);
  if (table == nullptr) return entries;
  if (std::ssize(table->as_table().children) > limits::kFilters) {
    throw InputError(table->where,
                     fmt::format("[{}] may have at most {} entries", section, limits::kFilters));
  }
  Node resolved;
  for (const Node& entry : table->children) {
    if (section == "features" &&
        (entry.find("selectivity") != nullptr || entry.find("after") != nullptr)) {
      throw InputError(entry.where,
                       fmt::format("feature \"{}\" cannot have \"selectivity\" or \"after\"; "
                                   "give them to the filters that test it",
                                   entry.key));
    }
    entries.push_back(read_filter_entry(entry, registry));
    resolved.children.push_back(to_config(entries.back()));
  }
  config.set(section, std::move(resolved));
  return entries;
}

/// A named strategy may bring a gate in case there is a promise. One that the experiment itself
/// gives would be passed over in silence.
void read_gate(const Node& gate, Registry& registry, Experiment& experiment, Node& config) {
  if (!experiment.promise) {
    if (Strategies::is_from_named(gate)) return;
    throw InputError(gate.where, "a gate skips only under a promise; add [promise] with a recall");
  }
  experiment.gate = read_plugin_entry(RIFFLE_GATE, gate, registry);
  config.set("gate", to_config(*experiment.gate));
}

void read_strategy(const Node& strategy, Registry& registry, Experiment& experiment) {
  strategy.allow_only({"name", "base", "orderer", "monitors", "updater", "shedder", "gate"},
                      "a strategy");
  Node config;
  experiment.strategy_name = config.set("name", *strategy.find("name")).as_text();
  experiment.orderer = read_plugin_entry(RIFFLE_ORDERER, *strategy.find("orderer"), registry);
  config.set("orderer", to_config(experiment.orderer));

  Node& monitors = config.set("monitors", Node::of(Node::Kind::List));
  if (const Node* list = strategy.find("monitors")) {
    if (!list->is(Node::Kind::List)) list->refuse(R"(a list, such as [{ plugin = "NAME" }])");
    for (const Node& entry : list->children) {
      PluginUse monitor = read_plugin_entry(RIFFLE_MONITOR, entry, registry);
      if (std::ranges::count(experiment.monitors, monitor.label, &PluginUse::label) > 0) {
        throw InputError(
            entry.where,
            fmt::format("two monitors are called \"{}\"; give each its own id = \"...\"",
                        monitor.label));
      }
      monitors.children.push_back(to_config(monitor));
      experiment.monitors.push_back(std::move(monitor));
    }
  }
  if (const Node* updater = strategy.find("updater")) {
    experiment.updater = read_plugin_entry(RIFFLE_UPDATER, *updater, registry);
    config.set("updater", to_config(*experiment.updater));
  }
  if (const Node* shedder = strategy.find("shedder")) {
    if (!experiment.overload) {
      throw InputError(
          experiment.where,
          fmt::format("strategy \"{}\" has a shedder, which needs a deadline; add "
                      "[overload] with window, deadline and text, or use another strategy",
                      experiment.strategy_name));
    }
    experiment.shedder = read_plugin_entry(RIFFLE_SHEDDER, *shedder, registry);
    config.set("shedder", to_config(*experiment.shedder));
  }
  if (const Node* gate = strategy.find("gate")) read_gate(*gate, registry, experiment, config);
  experiment.config.set("strategy", std::move(config));
}

void check_query(const Node& query) {
  const Node* body = &query;
  if (query.is(Node::Kind::Table)) {
    query.allow_only({"formula", "from", "until"}, "a query");
    body = query.find("formula");
    if (body == nullptr) query.refuse(R"(a formula, a list of filters, or { formula = "..." })");
    const Node* from = query.find("from");
    const std::int64_t first = from != nullptr ? from->as_integer(0, INT64_MAX - 1) : 0;
    if (const Node* until = query.find("until")) until->as_integer(first + 1, INT64_MAX);
  }
  if (!body->as_texts().empty()) return;
  throw InputError(
      query.where,
      fmt::format("query \"{}\" is empty; name at least one filter in it, or remove it",
                  query.key));
}

}  // namespace

Experiment resolve_experiment(Node file, const std::vector<Override>& overrides,
                              Registry& registry) {
  apply_overrides(file, overrides, registry);
  file.allow_only({"seed", "window", "calibrate", "limit", "log", "compression", "visible",
                   "strategy", "workload", "features", "filters", "queries", "overload", "matrix",
                   "in_flight", "budget", "remember", "promise"},
                  "an experiment");
  Experiment experiment;
  experiment.where = file.where;
  read_settings(file, experiment);

  const Node* workload = file.find("workload");
  if (workload == nullptr) {
    throw InputError(
        file.where,
        "there is no [workload]; add one, with plugin = \"NAME\" (`riffle plugins` lists them)");
  }
  experiment.workload = read_plugin_entry(RIFFLE_WORKLOAD, *workload, registry);
  experiment.config.set("workload", to_config(experiment.workload));
  experiment.features = read_entries(file, "features", registry, experiment.config);
  experiment.filters = read_entries(file, "filters", registry, experiment.config);
  if (const Node* queries = file.find("queries")) {
    for (const Node& query : queries->as_table().children) check_query(query);
    experiment.queries = experiment.config.set("queries", *queries);
  }
  if (const Node* promise = file.find("promise")) {
    if (file.find("overload") != nullptr) {
      throw InputError(promise->where,
                       "a deadline can break any promise; remove [promise] or [overload]");
    }
    experiment.promise = read_promise(experiment.config.set("promise", *promise));
  }
  if (const Node* overload = file.find("overload"))
    experiment.overload = read_overload(experiment.config.set("overload", *overload));
  read_strategy(*file.find("strategy"), registry, experiment);
  return experiment;
}

}  // namespace riffle::host

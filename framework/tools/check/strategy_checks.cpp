// Orderers, monitors, updaters, shedders and gates. The engine refuses an invalid pick, probe,
// signal or estimate, so a run that reaches its end made none.
#include "check/instruments.hpp"
#include "check/score_card.hpp"
#include "check/subject.hpp"
#include "experiment/toml_reader.hpp"

namespace riffle::host::check {
namespace {

constexpr const char* kPromise = "promise={ recall = 0.7, scope = 'pooled' }";

struct Case {
  const char* name;
  const char* promise;
  std::vector<std::string> changes;  ///< to the ordinary experiment
};

std::vector<Case> cases_for(const LoadedPlugin& plugin) {
  const int role = plugin.descriptor.role;
  std::vector<Case> cases{
      {"drift",
       "an ordinary stream with a change",
       {"workload.items=1500", "workload.change_at=700"}},
      {"one-filter", "one filter in one query", {"workload.filters=1", "workload.queries=1"}},
      {"one-query", "several filters in one query", {"workload.queries=1"}},
      {"never-true", "every selectivity is 0", {"workload.selectivities=[0]"}},
      {"always-true", "every selectivity is 1", {"workload.selectivities=[1]"}},
      {"extremes",
       "selectivities of 0 and 1 together, and costs far apart",
       {"workload.selectivities=[0, 1, 1, 0.5]", "workload.costs=[1e-9, 1, 1e9]"}},
      {"zero-costs", "every filter is free", {"workload.costs=[0]"}},
      {"errors", "some filters give errors, one always", {"workload.errors=[0.3, 0, 1, 0, 0.05]"}},
      {"only-errors", "every outcome is an error", {"workload.errors=[1]"}},
      {"guards", "chains of guards", {"workload.guards=true", "workload.errors=[0.05]"}},
      {"features", "filters that share features", {"workload.features=2"}},
      {"some-queries", "few queries apply to an item, or none", {"workload.selects=true"}},
      {"formulas",
       "or, not and at-least, and a query that comes and goes",
       {"workload.formulas=true", "workload.guards=true", "workload.errors=[0.05]"}},
      {"untold", "no cost or selectivity is known at first", {"workload.told=false"}},
      {"calibrated", "it starts after calibration", {"workload.told=false", "calibrate=20"}},
      {"empty", "an empty stream", {"workload.items=0"}}};
  if (plugin.declares(RIFFLE_INTERLEAVES)) {
    Case flight{"in-flight",
                "items wait for batches, and go on in another order",
                {"in_flight=16", "workload.items=1500", "workload.change_at=700",
                 "workload.guards=true", "workload.errors=[0.05]"}};
    for (int filter = 0; filter < 10; filter += 2)
      flight.changes.push_back(fmt::format("filters.f{}={{ calls = {{ batch = 4 }} }}", filter));
    cases.push_back(std::move(flight));
  }
  if (role == RIFFLE_UPDATER) {
    cases.push_back({"signals",
                     "signals of every kind, at any moment",
                     {fmt::format("strategy.monitors=['{}']", kSignaller), "workload.items=1500",
                      "workload.guards=true"}});
  }
  if (role == RIFFLE_SHEDDER) {
    cases.insert(
        cases.end(),
        {{"tiny-windows", "windows of one item", {"overload.window=1", "workload.items=50"}},
         {"no-time", "a deadline that one item exceeds", {"overload.deadline=1"}},
         {"no-deadline", "an infinite deadline", {"overload.deadline=inf"}},
         {"overrun",
          "plans are finished, after a warm-up",
          {"overload.overrun=finish", "overload.warmup=100"}}});
  } else if (role == RIFFLE_GATE) {
    cases.push_back({"each",
                     "every query has its own account",
                     {"promise.scope=each", "workload.selectivities=[0.9]"}});
  } else {
    cases.push_back({"promise",
                     "a gate skips some queries",
                     {kPromise, fmt::format("strategy.gate={}", kRandomGate)}});
  }
  if (role == RIFFLE_SHEDDER || role == RIFFLE_GATE) {
    cases.insert(cases.end(),
                 {{"no-text", "every text is missing", {"workload.cells=missing"}},
                  {"odd-text", "empty, long and unusual texts", {"workload.cells=odd"}}});
  }
  return cases;
}

/// A list of strategies from the first check.toml on the plugin path.
std::vector<Node> setting(Subject& subject, const char* key) {
  const char* role = subject.plugin.role_name();
  for (const std::filesystem::path& folder : subject.registry().folders()) {
    if (!std::filesystem::exists(folder / "check.toml")) continue;
    const Node file = read_toml(folder / "check.toml");
    const Node* table = file.find(role);
    const Node* names = table != nullptr ? table->find(key) : nullptr;
    if (names != nullptr && !names->as_texts().empty()) return names->as_texts();
  }
  throw NotRun(fmt::format(
      "no check.toml on the plugin path sets {}.{}; is the installation whole?", role, key));
}

/// The strategy `base`, with the subject in its role's place.
Node within(const Subject& subject, const Node& base) {
  Node strategy;
  strategy.set("base", base);
  if (subject.plugin.descriptor.role == RIFFLE_MONITOR) {
    strategy.set("monitors", Node::of(Node::Kind::List)).children = {subject.entry()};
  } else {
    strategy.set(subject.plugin.role_name(), subject.entry());
  }
  return strategy;
}

Node ordinary(const Subject& subject, const Node& strategy) {
  Node experiment = with(subject.test_stream(), {"visible=['value', 'count', 'text']"});
  experiment.set("strategy", strategy);
  if (subject.plugin.descriptor.role == RIFFLE_GATE) return with(experiment, {kPromise});
  if (subject.plugin.descriptor.role != RIFFLE_SHEDDER) return experiment;
  // There is time for about a third of each window.
  return with(experiment, {"overload={ window = 200, deadline = 4000, text = 'text' }"});
}

Node experiment_for(Subject& subject, const Case& chosen) {
  const Node base = setting(subject, "within").front();
  return with(ordinary(subject, within(subject, base)), chosen.changes);
}

std::string score(Subject& subject) {
  std::vector<Contestant> contestants;
  for (const Node& base : setting(subject, "within")) {
    const Node experiment = ordinary(subject, within(subject, base));
    contestants.push_back(
        {fmt::format("{} within {}", subject.plugin.name(), base.text),
         [&subject, experiment](auto& changes) { return subject.run(with(experiment, changes)); }});
  }
  for (const Node& name : setting(subject, "baselines")) {
    contestants.push_back({name.text, [&subject, name](auto& changes) {
                             return subject.run_baseline(with(ordinary(subject, name), changes));
                           }});
  }
  return score_card(subject.plugin.descriptor.role, contestants, subject.request.seed);
}

}  // namespace

std::vector<Check> strategy_checks(Subject& subject) {
  const std::vector<Case> cases = cases_for(subject.plugin);
  std::vector<Check> checks;
  for (const Case& chosen : cases) {
    checks.push_back(subject.survives(chosen.name, chosen.promise, [&subject, chosen] {
      return experiment_for(subject, chosen);
    }));
  }
  checks.push_back(subject.repeats(
      "the same seed gives the same decisions",
      [&subject, drift = cases.front()] { return experiment_for(subject, drift); }));
  checks.push_back(
      {"score", "a race against the baselines", [&subject] { return score(subject); }});
  return checks;
}

}  // namespace riffle::host::check

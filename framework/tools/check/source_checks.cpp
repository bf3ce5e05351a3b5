// Workloads and filters: the sources of outcomes. Every filter is evaluated on every item, by
// calibration, so that no strategy has a say.
#include <cmath>

#include "check/instruments.hpp"
#include "check/subject.hpp"

namespace riffle::host::check {
namespace {

constexpr std::int64_t kMostItems = 1000;

using Builder = std::function<Node()>;

Node exhaustive(Node experiment) {
  if (experiment.find("limit") == nullptr) experiment.set("limit", Node::of_integer(kMostItems));
  experiment.set("calibrate", Node::of_integer(INT64_MAX));
  return with(experiment, {fmt::format("strategy={{ orderer = '{}' }}", kBackwards)});
}

/// The requested experiment, checked and with its defaults filled in.
Experiment given_experiment(Subject& subject) {
  Node file = *subject.request.experiment;
  for (const char* key : {"matrix", "overload", "in_flight", "remember"}) file.erase(key);
  file.set("seed", Node::of_integer(subject.request.seed));
  Experiment experiment;
  try {
    experiment = resolve_experiment(exhaustive(file), {}, subject.registry());
  } catch (const InputError& refusal) {
    throw NotRun(refusal.what());
  }
  const auto is_subject = [&](const PluginUse& use) {
    const LoadedPlugin& used = *use.plugin;
    return used.original == subject.plugin.original ||
           (used.path == subject.plugin.path && used.title() == subject.plugin.title());
  };
  const auto entry_is_subject = [&](const FilterEntry& entry) {
    return entry.use && is_subject(*entry.use);
  };
  if (!is_subject(experiment.workload) &&
      std::ranges::none_of(experiment.filters, entry_is_subject) &&
      std::ranges::none_of(experiment.features, entry_is_subject)) {
    throw NotRun(file.where.prefix() + "it does not use this plugin; give an experiment that does");
  }
  return experiment;
}

/// `how` says in words what `changes` do.
std::string require_same_outcomes(Subject& subject, const Node& experiment,
                                  const std::vector<std::string>& changes, const char* how) {
  const Transcript plain = subject.run(experiment);
  const Transcript changed = subject.run(with(experiment, changes));
  const auto [one, other] = std::ranges::mismatch(plain.outcomes, changed.outcomes);
  if (one == plain.outcomes.end() || other == changed.outcomes.end()) {
    if (plain.items() == changed.items()) return "";
    throw std::runtime_error(
        fmt::format("one run had {} items, and one {}", plain.items(), changed.items()));
  }
  const std::string& filter = plain.filters[std::ranges::mismatch(*one, *other).in1 - one->begin()];
  throw std::runtime_error(fmt::format(
      "at item {} {} changed when {}, so strategies would "
      "get different answers; let an outcome depend on its item alone",
      one - plain.outcomes.begin(),
      filter == kCellReader ? "a cell" : fmt::format("the outcome of \"{}\"", filter), how));
}

std::string compare_backwards(Subject& subject, const Node& experiment) {
  return require_same_outcomes(subject, experiment,
                               {"calibrate=0", "overload={ window = 100, deadline = inf }",
                                fmt::format("strategy.shedder={}", kBackwards)},
                               "items and filters were taken in reverse");
}

bool has_calls(const Node& node) {
  return node.key == "calls" || std::ranges::any_of(node.children, has_calls);
}

std::string tally(const Transcript& run) {
  if (run.items() == 0) throw NotRun("the stream has no item; give it some");
  std::map<char, double> outcomes;
  for (const std::string& item : run.outcomes) {
    for (std::size_t filter = 0; filter < item.size(); ++filter) {
      if (run.filters[filter] != kCellReader) ++outcomes[item[filter]];
    }
  }
  const double evaluations = outcomes['T'] + outcomes['F'] + outcomes['E'];
  const auto items = static_cast<double>(run.items());
  std::string text =
      fmt::format("{} items, at {:.1f} CPU us each", items, run.cpu_seconds * 1e6 / items);
  if (evaluations == 0) return text;
  return text + fmt::format("; of {} outcomes {:.1f}% were true and {:.1f}% errors", evaluations,
                            100 * outcomes['T'] / evaluations, 100 * outcomes['E'] / evaluations);
}

std::vector<Check> shared_checks(Subject& subject, const Builder& experiment) {
  return {{"outcomes", "every filter on every item gives a valid outcome and cost",
           [&subject, experiment] { return tally(subject.run(experiment())); }},
          subject.survives("empty", "a run of no items",
                           [experiment] { return with(experiment(), {"limit=0"}); }),
          subject.repeats("the same seed gives the same items and outcomes", experiment),
          {"any-order", "outcomes do not depend on the order of items or filters",
           [&subject, experiment] { return compare_backwards(subject, experiment()); }}};
}

Node workload_experiment(Subject& subject) {
  Node experiment = subject.test_stream();
  experiment.set("workload", subject.entry());
  experiment =
      subject.request.experiment ? given_experiment(subject).config : exhaustive(experiment);
  experiment =
      with(experiment, {fmt::format("filters.{0}={{ {0} = true, cost = 0 }}", kCellReader)});
  try {
    subject.run(with(experiment, {"limit=0"}));
  } catch (const NotRun&) {  // Either it brings no queries, or it will be refused again.
    return with(experiment, {fmt::format("queries={{ all = '{}' }}", kCellReader)});
  }
  return experiment;
}

/// The filter alone, on the columns of the test stream.
Node filter_on_test_stream(const Subject& subject) {
  Node entry = subject.request.parameters;
  Node main_argument = Node::of_bool(true);
  if (!subject.plugin.params.empty()) {
    const riffle_param& main = subject.plugin.params.front();
    const Node* given = entry.find(main.name);
    if (given == nullptr && main.default_value.type == RIFFLE_MISSING)
      throw NotRun(fmt::format("it needs the parameter \"{}\": {}", main.name, main.help));
    main_argument = given != nullptr ? *given : to_node(main.default_value);
    entry.erase(main.name);
  }
  main_argument.key = subject.plugin.name();
  entry.children.insert(entry.children.begin(), main_argument);

  Node experiment = with(subject.test_stream(),
                         {"workload.filters=0", "workload.queries=0", "queries.all=checked"});
  experiment.set("filters", Node()).set("checked", entry);
  return exhaustive(experiment);
}

/// The given experiment's filters, on columns of the same names with nothing in them.
Node given_filters_on_gaps(Subject& subject) {
  const Experiment given = given_experiment(subject);
  Node experiment = with(subject.test_stream(), {"workload.filters=0", "workload.queries=0",
                                                 "workload.items=20", "workload.cells=missing"});
  const Transcript empty = subject.run(with(given.config, {"limit=0"}));
  experiment.find("workload")->set("columns", Node::of_texts(empty.columns));

  const auto with_plugins = [&](const char* section, const std::vector<FilterEntry>& entries) {
    Node table;
    for (const FilterEntry& entry : entries) {
      if (!entry.use) continue;
      Node& kept = table.set(entry.name, *given.config.find(section)->find(entry.name));
      kept.erase("cost");
      kept.erase("after");
    }
    return table;
  };
  experiment.set("features", with_plugins("features", given.features));
  experiment.set("filters", with_plugins("filters", given.filters));
  return exhaustive(with(experiment, {fmt::format("filters.{0}={{ {0} = true }}", kCellReader),
                                      fmt::format("queries.all={}", kCellReader)}));
}

}  // namespace

std::vector<Check> workload_checks(Subject& subject) {
  const Builder experiment = [&subject] { return workload_experiment(subject); };
  std::vector<Check> checks = shared_checks(subject, experiment);
  checks.push_back(
      subject.survives("truth", "any true selectivities are between 0 and 1", [experiment] {
        return with(experiment(),
                    {"calibrate=0", fmt::format("strategy.monitors=['{}']", kTruthReader)});
      }));
  return checks;
}

std::vector<Check> filter_checks(Subject& subject) {
  const bool given = subject.request.experiment.has_value();
  const Builder experiment = [&subject, given] {
    return given ? given_experiment(subject).config : filter_on_test_stream(subject);
  };
  std::vector<Check> checks = shared_checks(subject, experiment);
  checks.push_back(subject.survives("missing-values", "every value is missing", [=, &subject] {
    return given ? given_filters_on_gaps(subject) : with(experiment(), {"workload.cells=missing"});
  }));
  if (has_calls(subject.request.experiment.value_or(subject.request.parameters))) {
    checks.push_back(
        {"in-flight", "outcomes do not depend on the other items of a call", [=, &subject] {
           return require_same_outcomes(subject, experiment(), {"in_flight=64"},
                                        "64 items were in flight");
         }});
  }
  if (given) return checks;
  checks.push_back(
      subject.survives("odd-values", "infinite and huge numbers; empty, long and unusual texts",
                       [experiment] { return with(experiment(), {"workload.cells=odd"}); }));
  return checks;
}

}  // namespace riffle::host::check

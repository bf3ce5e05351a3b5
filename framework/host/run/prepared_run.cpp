#include "run/prepared_run.hpp"

#include <ranges>
#include <set>
#include <unordered_map>

#include "support/limits.hpp"

namespace riffle::host {
namespace {

/// Finds filters or features by name.
class NameIndex {
 public:
  template <class Spec>
  NameIndex(const char* what, const std::vector<Spec>& specs) : what_(what) {
    for (const Spec& spec : specs) add(spec.name, spec.where);
  }

  int add(const std::string& name, const Location& where) {
    if (!indices_.try_emplace(name, std::ssize(names_)).second) {
      throw InputError(where, fmt::format("the workload already has a {} \"{}\"; use another name",
                                          what_, name));
    }
    names_.push_back(name);
    return static_cast<int>(names_.size()) - 1;
  }

  bool has(const std::string& name) const { return indices_.contains(name); }
  /// `context` opens the message, as in `query "jam"`.
  int require(const std::string& name, const Location& where, const std::string& context) const {
    if (const auto found = indices_.find(name); found != indices_.end()) return found->second;
    throw InputError(where, fmt::format("{}: there is no {} \"{}\"; {}", context, what_, name,
                                        suggest(name, names_)));
  }

 private:
  const char* what_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, int> indices_;
};

/// The entry's place in `specs`: a new one if it names a plugin, else the workload's that it
/// amends.
template <class Spec>
Spec& place(const FilterEntry& entry, std::vector<Spec>& specs, NameIndex& names,
            const Columns& columns) {
  const int index = entry.use
                        ? names.add(entry.name, entry.where)
                        : names.require(entry.name, entry.where,
                                        "an entry that names no plugin amends the workload's own");
  Spec& spec = entry.use ? specs.emplace_back() : specs[index];
  spec.name = entry.name;
  spec.where = entry.where;
  if (entry.cost || entry.cost_column) spec.stated_cost = entry.cost;
  if (entry.cost_column) spec.cost_column = require_column(columns, *entry.cost_column);
  spec.calls = entry.calls;
  return spec;
}

Query read_query(const Node& entry, const NameIndex& filters) {
  Query query{.name = entry.key, .filters = {}, .where = entry.where};
  const Node& body = entry.is(Node::Kind::Table) ? *entry.find("formula") : entry;
  if (const Node* from = entry.find("from")) query.from = from->integer;
  if (const Node* until = entry.find("until")) query.until = until->integer;
  if (body.is(Node::Kind::Text) && !filters.has(body.text)) {
    query.formula = body.text;
    return query;
  }
  const std::string context = fmt::format("query \"{}\"", entry.key);
  for (const Node& name : body.as_texts())
    query.filters.push_back(filters.require(name.text, name.where, context));
  return query;
}

void check_flight(const Experiment& experiment, const Problem& problem,
                  const WarningHandler& warn) {
  const auto each = std::ssize(problem.filters) + std::ssize(problem.features) +
                    problem.query_count() + (problem.has_formulas ? std::ssize(problem.terms) : 0);
  if (experiment.in_flight > 1 && experiment.in_flight * each > limits::kFlightState) {
    throw InputError(
        experiment.where,
        fmt::format("with {} filters, features, queries and terms, in_flight may be at most {}",
                    each, std::max<std::int64_t>(limits::kFlightState / each, 1)));
  }
  if (experiment.in_flight > 1) return;
  for (const auto* entries : {&experiment.features, &experiment.filters}) {
    for (const FilterEntry& entry : *entries) {
      if (!entry.calls || (entry.calls->batch <= 1 && entry.calls->concurrent == 1)) continue;
      return warn(fmt::format(
          "with in_flight = 1, \"{}\" gets one item at a time; set in_flight = 256, for example",
          entry.name));
    }
  }
}

}  // namespace

PreparedRun::PreparedRun(Experiment experiment, WarningHandler warn)
    : experiment_(std::move(experiment)), channel_(std::move(warn)) {
  try {
    prepare();
  } catch (...) {
    destroy_plugins();
    throw;
  }
}

void PreparedRun::prepare() {
  stream_.emplace(add_plugin(experiment_.workload), problem_, experiment_.queries.has_value());
  evaluator_.emplace(experiment_, problem_, *stream_, channel_);
  add_features();
  add_filters();
  add_queries();
  problem_.link();
  check_flight(experiment_, problem_, channel_.warn);

  std::vector<int> visible;
  for (const Node& name : experiment_.visible)
    visible.push_back(require_column(stream_->columns(), name));
  if (experiment_.overload && experiment_.overload->text) {
    const int text = require_column(stream_->columns(), *experiment_.overload->text);
    if (std::ranges::count(visible, text) == 0) visible.push_back(text);
  }
  books_.emplace(problem_, *stream_, *evaluator_, channel_, experiment_);
  engine_.emplace(*books_);
  engine_->add_strategist(add_plugin(experiment_.orderer), visible);
  for (const PluginUse& monitor : experiment_.monitors)
    engine_->add_strategist(add_plugin(monitor), visible);
  if (experiment_.updater) engine_->add_strategist(add_plugin(*experiment_.updater), visible);
  if (const auto& promise = experiment_.promise) {
    engine_->keep_promise(*promise, experiment_.seed);
    if (experiment_.gate) {
      // Idle, it is still listed, so that a strategy is the same one at every recall.
      Instance& gate = add_plugin(*experiment_.gate);
      if (experiment_.may_skip()) engine_->add_strategist(gate, visible);
    } else if (promise->recall < 1) {
      channel_.warn(
          fmt::format("strategy \"{}\" has no gate here, so it answers exactly; give it a "
                      "\"gate\", or name one that has it with --strategy",
                      experiment_.strategy_name));
    }
  }
  if (experiment_.overload) {
    overload_.emplace(*experiment_.overload, *books_, *engine_, visible,
                      experiment_.shedder ? &add_plugin(*experiment_.shedder) : nullptr);
  }
}

Instance& PreparedRun::add_plugin(const PluginUse& use) {
  return plugins_.emplace_back(use, static_cast<int>(plugins_.size()), experiment_.seed, channel_);
}

void PreparedRun::add_features() {
  NameIndex names("feature", problem_.features);
  for (const FilterEntry& entry : experiment_.features) {
    place(entry, problem_.features, names, stream_->columns());
    if (!entry.use) continue;
    if (std::ranges::count(stream_->columns().names(), entry.name) > 0) {
      throw InputError(entry.where,
                       fmt::format("feature \"{}\" has a column's name; use another", entry.name));
    }
    evaluator_->add_feature(add_plugin(*entry.use));
  }
}

void PreparedRun::add_filters() {
  NameIndex names("filter", problem_.filters);
  for (const FilterEntry& entry : experiment_.filters) {
    Filter& filter = place(entry, problem_.filters, names, stream_->columns());
    if (entry.selectivity) {
      filter.selectivity = *entry.selectivity;
      filter.selectivity_source = RIFFLE_FROM_EXPERIMENT;
    }
    if (entry.use) filter.features = evaluator_->add_filter(add_plugin(*entry.use));
  }
  for (const FilterEntry& entry : experiment_.filters) {
    const std::string context = fmt::format("\"after\" of filter \"{}\"", entry.name);
    Filter& filter = problem_.filters[names.require(entry.name, entry.where, context)];
    for (const Node& guard : entry.guards)
      filter.guards.push_back(names.require(guard.text, guard.where, context));
  }
}

void PreparedRun::add_queries() {
  if (experiment_.queries) {
    const Node& table = *experiment_.queries;
    if (stream_->selects_queries()) {
      throw InputError(
          table.where,
          "this workload says which of its own queries apply to each item; remove [queries]");
    }
    if (std::ssize(table.children) > limits::kQueries) {
      throw InputError(table.where,
                       fmt::format("there may be at most {} queries; use fewer", limits::kQueries));
    }
    const NameIndex names("filter", problem_.filters);
    problem_.queries.clear();
    for (const Node& entry : table.children) problem_.queries.push_back(read_query(entry, names));
  }
  // A new filter would silently take the place of a query that the workload's formulas name.
  if (!experiment_.queries && std::ranges::any_of(problem_.queries, [](const Query& query) {
        return query.formula.has_value();
      })) {
    for (const FilterEntry& entry : experiment_.filters) {
      if (!entry.use || std::ranges::count(problem_.queries, entry.name, &Query::name) == 0)
        continue;
      throw InputError(
          entry.where,
          fmt::format("the workload has a query \"{}\"; give the filter another name", entry.name));
    }
  }
  if (problem_.queries.empty()) {
    throw InputError(
        experiment_.queries ? experiment_.queries->where : experiment_.where,
        R"(there is no query; add one under [queries], as in name = ["filter", "filter"])");
  }
}

void PreparedRun::destroy_plugins() {
  if (evaluator_) evaluator_->dispatcher().dismiss();
  for (Instance& plugin : plugins_ | std::views::reverse) plugin.destroy();
}

Ending PreparedRun::execute(std::vector<Sink*> sinks, const std::atomic<bool>& stop) {
  connect(std::move(sinks));
  return proceed(stop, false).value_or(Ending::Interrupted);
}

std::optional<Ending> PreparedRun::proceed(const std::atomic<bool>& stop,
                                           const std::atomic<bool>& enough) {
  std::optional<Ending> ending;
  try {
    if (!walk_) {
      engine_->start();
      Schedule& schedule = overload_ ? *overload_ : in_arrival_order_.emplace(*engine_);
      walk_.emplace(*stream_, *engine_, schedule, experiment_.limit, stop);
    }
    ending = walk_->proceed(enough);
    if (!ending) return ending;
    walk_.reset();
    engine_->finish();
  } catch (...) {
    walk_.reset();
    engine_->close();
    throw;
  }
  engine_->close();
  return ending;
}

std::vector<std::filesystem::path> PreparedRun::input_files() const {
  std::set<std::filesystem::path> files;
  for (const Instance& plugin : plugins_)
    files.insert(plugin.input_files().begin(), plugin.input_files().end());
  return {files.begin(), files.end()};
}

bool PreparedRun::has_oracle() const {
  return std::ranges::any_of(
      plugins_, [](const Instance& plugin) { return plugin.use().plugin->is_oracle(); });
}

std::vector<RecallEstimate> PreparedRun::recalls() const {
  if (!engine_->keeper()) return {};
  return estimate_recalls(*engine_->keeper(), experiment_.may_skip());
}

std::optional<std::int64_t> PreparedRun::expected_items() const {
  if (stream_->length() && experiment_.limit)
    return std::min(*stream_->length(), *experiment_.limit);
  return stream_->length() ? stream_->length() : experiment_.limit;
}

}  // namespace riffle::host

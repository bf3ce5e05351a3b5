#include "run/run_header.hpp"

#include <riffle/value.hpp>

#include "run/provenance.hpp"
#include "run/run_tables.hpp"

namespace riffle::host {
namespace {

/// One row for each entry of each list.
void write_pairs(TableFile& file, const std::string& path, const std::string& description,
                 const Lists& lists, const ColumnSpec& owner, const ColumnSpec& member) {
  TableWriter& table = file.add_table(path, description, lists.total());
  auto& owners = table.column<std::int32_t>(owner);
  auto& members = table.column<std::int32_t>(member);
  for (int index = 0; index < lists.size(); ++index) {
    for (const int value : lists[index]) {
      owners.add(index);
      members.add(value);
    }
  }
}

template <class Spec>
TableWriter& write_names(TableFile& file, const std::string& path, const std::string& description,
                         const std::vector<Spec>& specs) {
  TableWriter& table = file.add_table(path, description, specs.size());
  auto& names = table.column<std::string>({"name", "As the experiment or the workload calls it"});
  for (const Spec& spec : specs) names.add(spec.name);
  if constexpr (std::is_base_of_v<Chargeable, Spec>) {
    auto& costs =
        table.column<double>({"cost", "Its stated cost, or NaN where that varies", kCostUnit});
    for (const Spec& spec : specs) costs.add(spec.stated_cost.value_or(kUnknown));
  }
  return table;
}

void write_terms(TableFile& file, const Problem& problem) {
  TableWriter& table = file.add_table(
      "/terms", "Each term of a query's tree, a group before its parts", problem.terms.size());
  auto& queries = table.column<std::int32_t>({"query", "A row of /queries"});
  auto& filters = table.column<std::int32_t>({"filter", "A row of /filters; -1 for a group"});
  auto& needs = table.column<std::int32_t>(
      {"need", "The outcome with which a leaf holds, or how many parts of a group must hold"});
  auto& parts = table.column<std::int32_t>({"parts", "Of a group"});
  for (int query = 0; query < problem.query_count(); ++query) {
    for (const riffle_term& term : problem.terms_of(query)) {
      queries.add(query);
      filters.add(term.filter);
      needs.add(term.need);
      parts.add(term.parts);
    }
  }
}

void write_queries(TableFile& file, const Problem& problem) {
  TableWriter& table = write_names(file, "/queries", "Each query", problem.queries);
  const auto is_plain = [](const Query& query) { return !query.formula && !query.comes_or_goes(); };
  if (std::ranges::all_of(problem.queries, is_plain)) return;
  auto& formulas = table.column<std::string>({"formula", "Over the names of filters and queries"});
  auto& from = table.column<std::int64_t>({"from", "The first item to which it applies"});
  auto& until = table.column<std::int64_t>({"until", "The item after its last; -1 if it stays"});
  for (int index = 0; index < problem.query_count(); ++index) {
    const Query& query = problem.queries[index];
    formulas.add(problem.formula_of(index));
    from.add(query.from);
    until.add(query.until == INT64_MAX ? -1 : query.until);
  }
}

void write_plugins(TableFile& file, const std::deque<Instance>& plugins) {
  TableWriter& table = file.add_table("/plugins", "Each plugin instance", plugins.size());
  auto& label = table.column<std::string>(
      {"label", "Its id, else its name; a filter's is the filter's name"});
  auto& role = table.column<std::string>({"role", "Its role"});
  auto& name = table.column<std::string>({"name", "The plugin's name"});
  auto& hash = table.column<std::string>({"hash", "SHA-256 of the plugin's file"});
  auto& shadow =
      table.column<std::uint8_t>({"shadow", "1 if its signals were logged but not acted on"});
  auto& oracle =
      table.column<std::uint8_t>({"oracle", "1 if it could see what it did not pay for"});
  for (const Instance& instance : plugins) {
    const PluginUse& use = instance.use();
    label.add(use.label);
    role.add(use.plugin->role_name());
    name.add(use.plugin->descriptor.name);
    hash.add(use.plugin->hash());
    shadow.add(use.shadow ? 1 : 0);
    oracle.add(use.plugin->is_oracle() ? 1 : 0);
  }
}

}  // namespace

TableWriter& write_problem(TableFile& file, const Problem& problem) {
  TableWriter& filters = write_names(file, "/filters", "Each filter", problem.filters);
  auto& selectivity =
      filters.column<double>({"selectivity", "Its starting selectivity, before any calibration"});
  for (const Filter& filter : problem.filters) selectivity.add(filter.selectivity);
  write_queries(file, problem);
  if (problem.has_formulas) write_terms(file, problem);
  write_names(file, "/features", "Each feature", problem.features);

  const ColumnSpec filter{"filter", "A row of /filters"};
  write_pairs(file, "/edges", "Each filter in a query, guards included", problem.filters_of,
              {"query", "A row of /queries"}, filter);
  write_pairs(file, "/guards", "Each guard of a filter", problem.guards_of, filter,
              {"guard", "The row of /filters that must be true first"});
  write_pairs(file, "/needs", "Each feature that a filter tests", problem.features_of, filter,
              {"feature", "A row of /features"});
  return filters;
}

void write_run_header(TableFile& file, const PreparedRun& run) {
  const Experiment& experiment = run.experiment();
  file.set("format", kLogFormat);
  file.set("format_version", run.problem().has_formulas || experiment.gate ? kNewestLogFormatVersion
                                                                           : kLogFormatVersion);
  file.set("status", "running");
  file.set("config", experiment.config.to_document());
  file.set("provenance", provenance_json(run));
  file.set("strategy", experiment.strategy_name);
  file.set("seed", experiment.seed);
  file.set("oracle", std::int64_t{run.has_oracle() ? 1 : 0});
  write_problem(file, run.problem());
  write_plugins(file, run.plugins());
}

}  // namespace riffle::host

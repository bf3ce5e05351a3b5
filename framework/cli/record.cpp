#include <set>

#include "cli/command.hpp"
#include "cli/progress_bar.hpp"
#include "engine/window_cutter.hpp"
#include "experiment/toml_reader.hpp"
#include "run/summary.hpp"
#include "trace/recording.hpp"

namespace riffle::cli {
namespace {

namespace fs = std::filesystem;

void declare_record(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", value("TRACE.h5"),
      "the trace; an unfinished one is continued, and an outage retried (default: "
      "EXPERIMENT-trace.h5)");
  add("column", value<Texts>("NAME"),
      "keep this column, besides those that strategies see (repeatable)");
  add("set", value<Texts>("KEY=VALUE"), "change one key, as in limit=500 (repeatable)");
  add("redo-errors", "also retry the errors that do not look like an outage");
  add("force", "start again, and replace an existing file");
}

std::vector<int> kept_columns(const Invocation& invocation, host::PreparedRun& run) {
  std::vector<host::Node> names = run.experiment().visible;
  std::set<int> columns;
  if (const auto& overload = run.experiment().overload) {
    if (overload->duration)
      columns.insert(host::find_time_column(*overload, run.stream().columns()));
    if (overload->text) names.push_back(*overload->text);
    if (overload->time) names.push_back(*overload->time);
  }
  for (const std::string& name : invocation.get<Texts>("column")) {
    names.push_back(host::Node::of_text(name));
    names.back().where.source = std::make_shared<const host::Source>(host::Source{"--column", "."});
  }
  for (const host::Node& name : names)
    columns.insert(host::require_column(run.stream().columns(), name));
  return {columns.begin(), columns.end()};
}

/// Returns whether there was an outage.
bool report_errors(const host::Recorded& recorded, const host::PreparedRun& run) {
  bool outage = false;
  for (const host::TraceErrors& errors : recorded.errors) {
    const bool is_outage = host::is_outage(errors, run);
    const bool needs_flag =
        !is_outage && run.evaluator().is_costly(errors.is_feature, errors.index);
    fmt::print("  {:<14}{} in \"{}\", the first at item {}{}\n", "errors", errors.count,
               host::printable(run.problem().chargeable(errors.is_feature, errors.index).name),
               errors.first_item, needs_flag ? "; --redo-errors tries them again" : "");
    outage = outage || is_outage;
  }
  return outage;
}

int record_experiment(const Invocation& invocation) {
  const fs::path experiment_file = invocation.operands[0];
  const fs::path path = invocation.get("output", experiment_file.stem().string() + "-trace.h5");
  if (path == "-" || fs::is_other(path)) {
    throw host::InputError(
        fmt::format("{} cannot be the trace; name an ordinary file with -o", path.string()));
  }
  host::Registry registry = invocation.registry();
  host::Node file = host::read_toml(experiment_file);
  if (file.find("matrix") != nullptr)
    warn("[matrix] is for `riffle batch`; this is one recording without it");
  host::Experiment experiment =
      host::resolve_experiment(std::move(file), invocation.overrides(), registry);
  experiment.gate.reset();  // A recording skips nothing.
  experiment.promise.reset();
  host::PreparedRun run(std::move(experiment), warn);
  const std::vector<int> columns = kept_columns(invocation, run);
  std::vector<fs::path> inputs = run.input_files();
  inputs.push_back(experiment_file);
  check_output(path, true, inputs);  // an existing file is judged by its contents, below

  ProgressBar bar(run.expected_items(), "items");
  const host::Recorded recorded =
      host::record_trace(run,
                         {path, columns, invocation.has("force"), invocation.has("redo-errors"),
                          [&](std::int64_t items) { bar.update(items, host::progress_note(run)); }},
                         catch_stop_signals());
  bar.clear();

  const std::string earlier = fmt::format(" ({} recorded before)", recorded.earlier_items);
  fmt::print("{} items{}, {} filters, {} features and {} columns in {}\n", recorded.items,
             recorded.earlier_items > 0 ? earlier : "", run.problem().filters.size(),
             run.problem().features.size(), columns.size(), host::printable(path.string()));
  fmt::print("{}", host::call_lines(run));
  const bool outage = report_errors(recorded, run);
  const bool piped = run.experiment().workload.piped_input().has_value();
  if (recorded.ending != host::Ending::Complete) {
    throw std::runtime_error(host::why_it_ended(recorded.ending, run) +
                             (piped ? "; replay these items with partial = true"
                                    : "; the same command continues the recording"));
  }
  if (outage) {
    throw std::runtime_error(piped ? "the trace has errors, and a pipe cannot be read again"
                                   : "the trace has errors; the same command retries them");
  }
  return 0;
}

const Command kRecord({"record", "EXPERIMENT.toml",
                       "Evaluate every filter on every item once, and keep the outcomes as a trace",
                       1, 1, declare_record, record_experiment});

}  // namespace
}  // namespace riffle::cli

#include "batch/child.hpp"

#include "batch/run_result.hpp"
#include "experiment/toml_reader.hpp"
#include "run/log_writer.hpp"
#include "run/summary.hpp"
#include "support/file_hashes.hpp"
#include "support/installation.hpp"

namespace riffle::host {
namespace {

/// The lines of a text that users never see would only mislead them.
void forget_locations(Node& node) {
  node.where = {};
  for (Node& child : node.children) forget_locations(child);
}

/// Not Registry::standard: a worker's RIFFLE_PLUGIN_PATH need not be the batch's.
Registry registry_of(const Job& job) {
  return {{job.plugin_path.begin(), job.plugin_path.end()}, library_folder() / "plugins"};
}

Experiment experiment_of(const Job& job, Registry& registry) {
  Node file = parse_toml(job.config, {"the resolved experiment", "/"});
  forget_locations(file);
  return resolve_experiment(std::move(file), {}, registry);
}

/// A server that is down again must not cost a log that had only a few errors.
void require_no_worse(const std::optional<RunResult>& repeat,
                      const std::optional<RunResult>& earlier, bool answers_vary) {
  if (!repeat || !earlier || earlier->has_dead_filter()) return;
  if (repeat->has_dead_filter() ||
      (!answers_vary && repeat->query_errors > earlier->query_errors)) {
    const FilterFailures worst =
        std::ranges::max(repeat->failures.filters, {}, &FilterFailures::errors);
    throw std::runtime_error(fmt::format(
        "the repeat had more errors than the earlier log, which is kept; \"{}\" failed on {} of "
        "{} calls\n  {}",
        worst.filter, worst.errors, worst.calls, worst.message));
  }
}

}  // namespace

Dependencies check_job(const Job& job, const WarningHandler& warn) {
  Registry registry = registry_of(job);
  return Dependencies::of(PreparedRun(experiment_of(job, registry), warn));
}

void run_job(const Job& job, const WarningHandler& warn, const std::atomic<bool>& stop) {
  adopt_hash_records(job.hash_records);
  Registry registry = registry_of(job);
  std::vector<std::string> warnings;
  PreparedRun run(experiment_of(job, registry), [&](const std::string& warning) {
    if (warning.starts_with('"')) warnings.push_back(warning);  // as those of first errors do
    warn(warning);
  });
  const Dependencies dependencies = Dependencies::of(run);
  const std::string config = config_without_seed(run.experiment());
  const auto require_unchanged = [&] {
    if (run_id(config, run.experiment().seed, dependencies.digest()) == job.fingerprint) return;
    throw std::runtime_error(
        "a plugin or an input has changed since the batch began; repeat the command");
  };
  require_unchanged();

  const BatchFolder folder(job.folder);
  const std::filesystem::path partial = folder.new_partial_log(job.name);
  FailureCounter counter;
  {
    LogWriter log(partial, run);
    if (const Ending ending = run_into_log(run, log, {&counter}, stop); ending != Ending::Complete)
      throw std::runtime_error("the run was " + why_it_ended(ending, run));
  }
  require_unchanged();
  const Failures failures = counter.failures(run.problem(), warnings);
  const std::string note = failures.errors > 0 ? failures.note() : "";
  if (!note.empty() && !job.replaces.empty()) {
    require_no_worse(read_result(partial, note),
                     read_result(folder.log(job.name), read_file(folder.error_note(job.id))),
                     run.overload() || run.experiment().may_skip());
  }
  folder.publish(partial, job.name, note);
}

}  // namespace riffle::host

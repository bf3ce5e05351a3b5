#include <charconv>
#include <csignal>
#include <map>
#include <riffle/duration.hpp>
#include <sstream>

#include "batch/manifest.hpp"
#include "batch/results.hpp"
#include "batch/runners.hpp"
#include "cli/command.hpp"
#include "cli/progress_bar.hpp"
#include "cli/python.hpp"
#include "experiment/toml_reader.hpp"
#include "support/file_hashes.hpp"

namespace riffle::cli {
namespace {

namespace fs = std::filesystem;
using host::BatchFolder;
using host::counted;
using host::InputError;
using host::Plan;
using Runs = std::vector<const Plan::Run*>;

void declare_batch(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", value("DIR"), "the folder of the logs (required)");
  add("jobs,j", value<int>("N"), "runs at once (default: one for each core)");
  add("dry-run", "check every cell, list the runs to do, and write nothing");
  add("redo-errors", "repeat the finished runs that had errors or are flagged");
  add_override_options(options);
  add("time-limit", value("TIME"), "for each run, as in 90, 90s, 15m or 2h");
  add("shard", value("I/N"), "do only the Ith of N equal parts");
  add("scheduler", value("ADDRESS"), "run on this Dask cluster, whose workers share DIR");
}

host::Seconds parse_time(const std::string& text) {
  if (const auto duration = parse_duration(text, "s")) return *duration;
  throw InputError(fmt::format(
      "--time-limit must be a time above 0, as in 90, 90s, 15m or 2h, not \"{}\"", text));
}

host::BatchSettings read_settings(const Invocation& invocation) {
  if (invocation.get("output").empty()) throw InputError("name a folder for the logs with -o DIR");
  host::BatchSettings settings{fs::absolute(invocation.get("output")),
                               invocation.get("jobs", host::usable_cores()), std::nullopt,
                               host::read_homes(BatchFolder(invocation.get("output")))};
  if (settings.processes < 1) throw InputError("-j must be at least 1");
  if (invocation.has("time-limit")) settings.time_limit = parse_time(invocation.get("time-limit"));
  return settings;
}

/// Shard N is also shard 0, so that a job array may count from 0 or from 1.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  explicit Shard(const std::string& text) {
    const char* end = text.c_str() + text.size();
    const std::from_chars_result slash = std::from_chars(text.c_str(), end, index);
    if (slash.ec == std::errc() && *slash.ptr == '/') {
      const std::from_chars_result last = std::from_chars(slash.ptr + 1, end, count);
      if (last.ec == std::errc() && last.ptr == end && count > 0 && index <= count) return;
    }
    throw InputError(
        fmt::format("--shard must be I/N with I at most N, as in 3/8, not \"{}\"", text));
  }

  Runs runs_of(const Plan& plan) const {
    Runs runs;
    for (std::size_t i = 0; i < plan.runs().size(); ++i) {
      if ((i + 1) % count == index % count) runs.push_back(&plan.runs()[i]);
    }
    return runs;
  }
};

Plan make_plan(const host::Matrix& matrix, const host::Registry& registry,
               const host::BatchSettings& settings) {
  std::optional<ProgressBar> bar;
  return {matrix, registry, settings, [&](std::size_t checked, std::size_t total) {
            if (!bar) bar.emplace(total, "checks");
            bar->update(static_cast<std::int64_t>(checked));
          }};
}

/// With `also_stale`, a log that is set aside counts, since the batch would bring it back.
host::Results read_results(const Plan& plan, const BatchFolder& folder, bool also_stale = false) {
  host::Results results;
  for (const Plan::Run& run : plan.runs()) {
    const bool stale = also_stale && !fs::exists(folder.log(run.name));
    results.push_back(host::read_result(stale ? folder.stale_log(run.name) : folder.log(run.name),
                                        host::read_file(folder.error_note(run.id))));
  }
  return results;
}

/// For --redo-errors: the runs to repeat, each with the stamp of its log.
using Repeats = std::map<const Plan::Run*, std::string>;

Repeats find_repeats(const Plan& plan, const BatchFolder& folder) {
  // Taken first, so that a log which another batch replaces meanwhile is not repeated twice.
  Repeats repeats;
  for (const Plan::Run& run : plan.runs()) repeats[&run] = folder.stamp(run.name);
  const host::Results results = read_results(plan, folder, true);
  const host::Flags flags = host::flag_runs(plan, results);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::optional<host::RunResult>& result = results[i];
    if (!result || (result->failures.errors == 0 && flags[i] == host::Flag::None))
      repeats.erase(&plan.runs()[i]);
  }
  return repeats;
}

void show_dry_run(const Plan& plan, const Runs& runs, const BatchFolder& folder,
                  const Repeats& repeats) {
  std::size_t missing = 0;
  for (const Plan::Run* run : runs) {
    const bool finished = host::is_complete_log(folder.log(run->name)) ||
                          host::is_complete_log(folder.stale_log(run->name));
    if (finished && !repeats.contains(run)) continue;
    fmt::print("{}  {}\n", run->id, host::printable(plan.describe(*run)));
    ++missing;
  }
  std::set<std::string> stale = folder.log_names();
  for (const Plan::Run& run : plan.runs()) stale.erase(run.name);
  fmt::print("{} in {}: {} finished, {} to do", counted(runs.size(), "run"),
             counted(plan.cells().size(), "cell"), runs.size() - missing, missing);
  fmt::print("{}\n", stale.empty() ? "" : "; " + counted(stale.size(), "log") + " to set aside");
}

/// Shows how the runs end, and records those that fail.
class Reporter {
 public:
  Reporter(const Plan& plan, const BatchFolder& folder, std::size_t total)
      : plan_(plan), folder_(folder), bar_(total, "runs") {
    bar_.update(0);
  }

  void on_end(const Plan::Run& run, const host::JobOutcome& outcome) {
    constexpr std::size_t kMostLinesShown = 100;
    // Each line once: a warning about an input would otherwise come from every run.
    std::istringstream lines(outcome.printed);
    for (std::string line; std::getline(lines, line) && shown_.size() < kMostLinesShown;) {
      if (shown_.insert(line).second) show(line);
    }
    if (outcome.error.empty()) {
      ++succeeded_;
    } else {
      ++failed_;
      show(fmt::format("failed: {}\n  {}", plan_.describe(run), outcome.error));
      host::record_failure(folder_, plan_, run, outcome.error);
    }
    bar_.update(static_cast<std::int64_t>(succeeded_ + failed_));
  }

  void finish() { bar_.clear(); }
  std::size_t succeeded() const { return succeeded_; }
  std::size_t failed() const { return failed_; }

 private:
  void show(const std::string& text) {
    bar_.clear();
    fmt::print(stderr, "{}\n", host::printable(text));
  }

  const Plan& plan_;
  const BatchFolder& folder_;
  ProgressBar bar_;
  std::set<std::string> shown_;
  std::size_t succeeded_ = 0;
  std::size_t failed_ = 0;
};

/// Returns how many of `own` have a filter that failed on every call.
std::size_t show_results(const Plan& plan, const BatchFolder& folder, const Runs& own) {
  const host::Results results = read_results(plan, folder);
  const host::Flags flags = host::flag_runs(plan, results);
  const std::size_t by_other_builds = std::ranges::count_if(
      results, [](const auto& result) { return result && !result->by_this_build; });
  if (by_other_builds > 0) {
    warn(fmt::format("another build of riffle made {}; use a new folder if its engine differs",
                     counted(by_other_builds, "log")));
  }
  fmt::print("{}\n", host::printable(host::results_table(plan, results, flags)));
  std::fflush(stdout);
  host::warn_of_errors(plan, results, flags, warn);
  return std::ranges::count_if(own, [&](const Plan::Run* run) {
    return flags[run - plan.runs().data()] == host::Flag::DeadFilter;
  });
}

int run_batch(const Invocation& invocation) {
  std::signal(SIGCHLD, SIG_DFL);  // If it came ignored, children's exit statuses would be lost.
  const host::BatchSettings settings = read_settings(invocation);
  const Shard shard(invocation.get<std::string>("shard", "1/1"));
  const BatchFolder folder(invocation.get("output"));
  host::Registry registry = invocation.registry();
  const host::Matrix matrix(host::read_toml(invocation.operands[0]), invocation.overrides(),
                            registry);
  folder.check_usable();
  host::adopt_hash_records(host::read_file(folder.hash_records()));
  const Plan plan = make_plan(matrix, registry, settings);
  Runs runs = shard.runs_of(plan);
  const auto runs_to_repeat = [&] {
    return invocation.has("redo-errors") ? find_repeats(plan, folder) : Repeats();
  };
  if (invocation.has("dry-run")) {
    show_dry_run(plan, runs, folder, runs_to_repeat());
    return 0;
  }

  folder.create();
  host::FolderLocks locks(folder);
  host::adopt_folder(folder, locks, plan, invocation.operands[0], warn);
  const std::atomic<bool>& stop = catch_stop_signals(SecondSignal::Ignored);
  const std::size_t total = runs.size();
  const Repeats repeats = runs_to_repeat();
  const std::size_t earlier = std::erase_if(runs, [&](const Plan::Run* run) {
    return fs::exists(folder.log(run->name)) && !repeats.contains(run);
  });
  Reporter reporter(plan, folder, runs.size());
  std::erase_if(runs, [&](const Plan::Run* run) {
    const std::string& failure = plan.setups()[run->setup].failure;
    if (!failure.empty()) reporter.on_end(*run, {failure, ""});
    return !failure.empty();
  });

  const auto make_job = [&](std::size_t i) {
    host::Job job = plan.job(*runs[i]);
    if (repeats.contains(runs[i])) job.replaces = repeats.at(runs[i]);
    return job;
  };
  const host::JobList jobs{runs.size(), make_job,
                           [&](std::size_t i, const host::JobOutcome& outcome) {
                             reporter.on_end(*runs.at(i), outcome);
                           }};
  if (invocation.has("scheduler")) {
    host::run_on_cluster(jobs, python_command("riffle.cluster", {invocation.get("scheduler")}),
                         stop);
  } else {
    host::run_locally(jobs, settings.processes, locks, stop);
  }
  reporter.finish();

  const std::size_t dead = stop ? 0 : show_results(plan, folder, shard.runs_of(plan));
  fmt::print("{}: {} done now, {} finished earlier, {} failed; the logs are in {}\n",
             counted(total, "run"), reporter.succeeded(), earlier, reporter.failed(),
             host::printable((folder.root() / "runs").string()));
  std::fflush(stdout);
  if (stop) throw std::runtime_error("interrupted; repeat the command to do the rest");
  if (reporter.failed() > 0) {
    throw std::runtime_error(fmt::format("{} failed; the errors are in {}",
                                         counted(reporter.failed(), "run"),
                                         (folder.root() / "failed").string()));
  }
  if (dead == 0) return 0;
  throw std::runtime_error(fmt::format(
      "a filter failed on every call in {}; mend the cause, and add --redo-errors to the command",
      counted(dead, "run")));
}

const Command kBatch({"batch", "EXPERIMENT.toml -o DIR",
                      "Run every cell of an experiment's matrix that is not yet done", 1, 1,
                      declare_batch, run_batch});

}  // namespace
}  // namespace riffle::cli

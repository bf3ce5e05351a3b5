// Whole runs on the synthetic stream, log included, and the ratios in docs/results/speed.md.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <map>

#include "experiment/toml_reader.hpp"
#include "run/log_writer.hpp"
#include "support/reference_edge_greedy.hpp"

namespace {

using namespace riffle;

enum class Shape : std::uint8_t { Default, OneQuery, ChainOfGuards };

struct Case {
  const char* name;
  const char* strategy;
  int items;
  int filters = 100;
  const char* log = "windows";
  Shape shape = Shape::Default;
};

const std::vector<Case> kCases{
    {"recomputing", "{ orderer = 'recomputing' }", 1500},
    {"na", "'na'", 60'000},
    {"na/full-log", "'na'", 60'000, 100, "full"},
    {"na/1000-filters", "'na'", 3000, 1000},
    {"na/10000-filters", "'na'", 300, 10'000},
    {"filada", "'filada'", 12'000},
    {"filada/1000-filters", "'filada'", 1000, 1000},
    {"filada/10000-filters", "'filada'", 1000, 10'000},
    {"a-filada", "'a-filada'", 12'000},
    {"riffle", "'riffle'", 3000},
    {"riffle/no-planning", "{ base = 'riffle', orderer = { plugin = 'planner', budget = 0 } }",
     3000},
    {"riffle/one-query/100", "'riffle'", 500, 100, "windows", Shape::OneQuery},
    {"riffle/one-query/1000", "'riffle'", 500, 1000, "windows", Shape::OneQuery},
    {"riffle/one-query/10000", "'riffle'", 500, 10'000, "windows", Shape::OneQuery},
    {"riffle/guards/100", "'riffle'", 500, 100, "windows", Shape::ChainOfGuards},
    {"riffle/guards/1000", "'riffle'", 500, 1000, "windows", Shape::ChainOfGuards},
};

/// In one query nearly every filter is true, so that the evaluations grow with the filters.
std::string experiment_of(const Case& setting) {
  std::string toml = fmt::format(
      "log = '{}'\nstrategy = {}\n[workload]\nplugin = 'synthetic'\nitems = {}\nfilters = {}\n",
      setting.log, setting.strategy, setting.items, setting.filters);
  if (setting.shape == Shape::Default)
    return toml + fmt::format("queries = {}\n", setting.filters * 3 / 2);
  toml += fmt::format("queries = 1\npopularity = 1\nchanged = 0.0\nselectivity = [{}, 1.0]\n",
                      1 - 1.0 / setting.filters);
  for (int filter = 1; setting.shape == Shape::ChainOfGuards && filter < setting.filters; ++filter)
    toml += fmt::format("[filters.f{}]\nafter = ['f{}']\n", filter, filter - 1);
  return toml;
}

/// Setting the run up and creating its log are not timed; writing and closing the log are.
void run_case(benchmark::State& state, const Case& setting) {
  static const auto recomputing = describe<testing::ReferenceEdgeGreedy>("recomputing");
  host::Registry registry({}, RIFFLE_PLUGIN_DIR);
  registry.add(&recomputing->raw);
  const std::string toml = experiment_of(setting);
  const auto path =
      std::filesystem::temp_directory_path() / fmt::format("riffle-benchmark-{}.h5", getpid());

  std::int64_t evaluations = 0;
  while (state.KeepRunning()) {
    state.PauseTiming();
    {
      host::PreparedRun run(
          host::resolve_experiment(host::parse_toml(toml, {setting.name, "."}), {}, registry),
          [](const std::string&) {});
      host::LogWriter log(path, run);
      state.ResumeTiming();
      host::run_into_log(run, log, {}, false);
      state.PauseTiming();
      evaluations = run.engine().ledger().total().evaluations();
    }
    std::filesystem::remove(path);
    state.ResumeTiming();
  }
  const auto time_for_each =
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert;
  state.counters["item"] = {static_cast<double>(setting.items), time_for_each};
  state.counters["evaluation"] = {static_cast<double>(evaluations), time_for_each};
}

/// Of several turns it takes each case's quickest, since a shared machine only ever adds time.
class RatioReporter : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_Tabular) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    if (runs.front().run_type != Run::RT_Iteration) return;
    const Run& quickest = *std::ranges::min_element(runs, {}, &Run::GetAdjustedRealTime);
    ConsoleReporter::ReportRuns({quickest});
    counters_[quickest.run_name.function_name] = quickest.counters;
  }

  void Finalize() override {
    ratio("recomputing", "na", "item", "at least 25");
    ratio("na/10000-filters", "na/1000-filters", "evaluation", "at most 2");
    ratio("na/full-log", "na", "item", "at most 2");
    ratio("riffle", "na", "item", "at most 10");
    ratio("riffle/no-planning", "na", "item", "at most 10");
    ratio("riffle/one-query/1000", "riffle/one-query/100", "item", "at most 15");
    ratio("riffle/one-query/10000", "riffle/one-query/1000", "item", "at most 15");
    ratio("riffle/guards/1000", "riffle/guards/100", "item", "at most 15");
    ratio("filada/10000-filters", "filada/1000-filters", "item", "at most 15");
  }

 private:
  void ratio(const char* over, const char* under, const char* counter, const char* target) {
    if (!counters_.contains(over) || !counters_.contains(under)) return;
    GetOutputStream() << fmt::format(
        "{} over {}, time an {}: {:.2f} (target: {})\n", over, under, counter,
        counters_[over][counter].value / counters_[under][counter].value, target);
  }

  std::map<std::string, benchmark::UserCounters> counters_;
};

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  for (const Case& setting : kCases) {
    benchmark::RegisterBenchmark(setting.name, run_case, setting)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
  }
  RatioReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

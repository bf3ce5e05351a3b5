#include "batch/plan.hpp"

#include <map>

#include "batch/folder.hpp"
#include "batch/pool.hpp"
#include "support/file_hashes.hpp"
#include "support/sha256.hpp"

namespace riffle::host {
namespace {

/// A short limit on runs must not fail the check of runs that have already finished.
constexpr Seconds kShortestCheckLimit{60};

/// Made from the run alone, not from the axes, so that a change to the matrix renames nothing.
std::string log_name(const std::string& strategy, const Plan::Run& run) {
  constexpr std::size_t kLongestStrategy = 40;
  std::string name = strategy.substr(0, kLongestStrategy);
  for (char& c : name) {
    const bool inner_dash = c == '-' && &c != name.data();
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && !inner_dash) c = '_';
  }
  return fmt::format("{}_seed{}_{}", name, run.seed, run.id);
}

std::string setting_of(const Experiment& experiment) {
  Node config = experiment.config;
  config.erase("seed");
  config.erase("strategy");
  return sha256(config.to_document());
}

}  // namespace

Plan::Plan(const Matrix& matrix, const Registry& registry, BatchSettings settings,
           const Progress& progress)
    : matrix_(matrix), settings_(std::move(settings)) {
  for (const std::filesystem::path& folder : registry.folders())
    plugin_path_.push_back(std::filesystem::absolute(folder));
  plugin_path_.pop_back();  // The shipped plugins, which a child finds by itself.
  add_cells();
  check_setups(progress);
  name_runs();
}

/// Release 0.1 hashed the paths into every id, and a log that has such an id keeps it. A new one
/// gets it only where nothing else tells two runs apart.
void Plan::name_runs() {
  const BatchFolder folder(settings_.folder);
  std::map<Identity, int> sharers;
  std::set<std::string_view> configs;
  for (const Setup& setup : setups_) {
    ++sharers[setup.portable];
    configs.insert(setup.config);
  }
  for (Run& run : runs_) {
    const Setup& setup = setups_[run.setup];
    const auto name_by = [&](const Identity& identity) {
      run.id = run_id(identity.config, run.seed, identity.digest);
      run.name = log_name(setup.strategy, run);
    };
    const auto finds_log = [&](const Identity& identity) {
      name_by(identity);
      return std::filesystem::exists(folder.log(run.name)) ||
             std::filesystem::exists(folder.stale_log(run.name));
    };
    const Identity in_place{setup.config, setup.digest};
    const Identity& usual = sharers[setup.portable] > 1 ? in_place : setup.portable;
    if (finds_log(in_place) || finds_log(usual)) continue;
    const auto move = std::ranges::find_if(setup.before_moves, [&](const auto& entry) {
      return std::ranges::any_of(entry.second, [&](const Identity& earlier) {
        // What was its place may be another cell's now.
        return !configs.contains(earlier.config) && finds_log(earlier);
      });
    });
    if (move != setup.before_moves.end()) {
      homes_in_ids_.insert(move->first);
    } else {
      name_by(usual);
    }
  }
}

void Plan::refuse(const Coordinates& cell, const std::string& message) const {
  if (cell.empty()) throw InputError(message);
  throw InputError(fmt::format("{}\n  in the cell {}", message, matrix_.describe(cell)));
}

void Plan::add_cells() {
  std::map<std::string, std::size_t> setup_by_config;
  std::map<std::pair<std::size_t, std::int64_t>, std::size_t> run_by_setup_and_seed;
  for (const Coordinates& at : matrix_.cells()) {
    ResolvedCell cell;
    try {
      cell = matrix_.resolve(at);
      if (const std::optional<std::string> pipe = cell.experiment.workload.piped_input()) {
        throw InputError(fmt::format(
            "a batch cannot read \"{}\", which can be read only once; save it in a file", *pipe));
      }
    } catch (const InputError& error) {
      refuse(at, error.what());
    }
    const Experiment& experiment = cell.experiment;
    const auto [setup, is_new_setup] =
        setup_by_config.try_emplace(config_without_seed(experiment), setups_.size());
    if (is_new_setup) {
      Setup& added = setups_.emplace_back();
      added.config = added.portable.config = setup->first;
      added.strategy = experiment.strategy_name;
      added.setting = setting_of(experiment);
      added.answers_vary = experiment.overload || experiment.config.find("promise") != nullptr;
      if (experiment.may_skip()) added.promised_recall = experiment.promise->recall;
      added.first_cell = cells_.size();
    }
    const auto [run, is_new_run] =
        run_by_setup_and_seed.try_emplace({setup->second, experiment.seed}, runs_.size());
    if (is_new_run) runs_.push_back({setup->second, experiment.seed, cells_.size(), "", ""});
    cells_.push_back({at, std::move(cell.passed_over), run->second});
  }
}

void Plan::check_setups(const Progress& progress) {
  std::optional<Seconds> limit = settings_.time_limit;
  if (limit) limit = std::max(*limit, kShortestCheckLimit);
  Pool pool(settings_.processes);
  std::size_t checked = 0;
  for (auto next = setups_.begin(); checked < setups_.size(); pool.wait()) {
    for (; next != setups_.end() && pool.has_room(); ++next) {
      pool.start(kCheckCommand, job(runs_[cells_[next->first_cell].run]), limit,
                 [&, next](Process& check) {
                   take_check(*next, check);
                   ++checked;
                 });
    }
    progress(checked, setups_.size());
  }
}

void Plan::take_check(Setup& setup, Process& check) {
  constexpr int kBadInput = 2;
  if (check.exit_status() == kBadInput) {
    // It did not crash, so it is safe to open here, where the message gets its file and line.
    const Coordinates& cell = cells_[setup.first_cell].at;
    std::string message = check.output();
    try {
      const PreparedRun run(matrix_.resolve(cell).experiment, [](const std::string&) {});
    } catch (const InputError& error) {
      message = error.what();
    }
    refuse(cell, message);
  }
  if (check.exit_status() != 0 || check.output().empty()) {
    setup.failure = failure_of(check);
    return;
  }
  const Dependencies dependencies = Dependencies::decode(check.output());
  setup.digest = dependencies.digest();
  const std::filesystem::path home = matrix_.folder();
  setup.portable = Identity::portable(setup.config, dependencies, home);
  for (const std::filesystem::path& old_home : settings_.old_homes)
    setup.before_moves[old_home] =
        Identity::before_move(setup.config, dependencies, home, old_home);
  for (const std::string& file : dependencies.input_files) setup.hash_records += hash_record(file);
}

Job Plan::job(const Run& run) const {
  const Setup& setup = setups_[run.setup];
  return {run.id,
          run_id(setup.config, run.seed, setup.digest),
          run.name,
          fmt::format("seed = {}\n{}", run.seed, setup.config),
          settings_.folder,
          plugin_path_,
          setup.hash_records,
          settings_.time_limit,
          ""};
}

std::string Plan::describe(const Run& run) const {
  return matrix_.axes().empty() ? run.name : matrix_.describe(cells_[run.first_cell].at);
}

}  // namespace riffle::host

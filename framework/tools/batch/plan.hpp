// A matrix with every cell checked, and reduced to its distinct runs.
#pragma once

#include <functional>

#include "batch/identity.hpp"
#include "batch/job.hpp"
#include "batch/matrix.hpp"

namespace riffle::host {

struct BatchSettings {
  std::filesystem::path folder;  ///< absolute
  int processes = 1;
  std::optional<Seconds> time_limit;
  std::set<std::filesystem::path> old_homes;  ///< folders in which the experiment has been
};

class Plan {
 public:
  /// What runs that differ only in their seed share. It is opened once, to check it.
  struct Setup {
    std::string config;  ///< without a seed
    std::string strategy;
    std::string setting;                    ///< a hash of the config without its strategy
    bool answers_vary = false;              ///< by design: its strategy chooses what is answered
    std::optional<double> promised_recall;  ///< only if it may skip
    std::size_t first_cell = 0;
    std::string digest;  ///< of its dependencies
    std::string hash_records;
    std::string failure;  ///< set if it crashed or hung in the check, and then it is not run
    Identity portable;
    std::map<std::filesystem::path, std::set<Identity>> before_moves;  ///< by the old home
  };
  struct Run {
    std::size_t setup = 0;
    std::int64_t seed = 0;
    std::size_t first_cell = 0;
    std::string id;
    std::string name;
  };
  struct Cell {
    Coordinates at;
    std::vector<bool> passed_over;
    std::size_t run = 0;
  };
  using Progress = std::function<void(std::size_t checked, std::size_t total)>;

  /// Throws an InputError that names a bad cell. It writes nothing.
  Plan(const Matrix& matrix, const Registry& registry, BatchSettings settings,
       const Progress& progress);

  const Matrix& matrix() const { return matrix_; }
  const std::vector<Setup>& setups() const { return setups_; }
  const std::vector<Run>& runs() const { return runs_; }
  const std::vector<Cell>& cells() const { return cells_; }
  /// The old homes whose paths are in the ids of some logs.
  const std::set<std::filesystem::path>& homes_in_ids() const { return homes_in_ids_; }

  Job job(const Run& run) const;
  /// By its first cell's values.
  std::string describe(const Run& run) const;

 private:
  void add_cells();
  void check_setups(const Progress& progress);
  void take_check(Setup& setup, Process& check);
  void name_runs();
  [[noreturn]] void refuse(const Coordinates& cell, const std::string& message) const;

  const Matrix& matrix_;
  BatchSettings settings_;
  std::vector<std::string> plugin_path_;
  std::vector<Setup> setups_;
  std::vector<Run> runs_;
  std::vector<Cell> cells_;
  std::set<std::filesystem::path> homes_in_ids_;
};

}  // namespace riffle::host

// What a batch reads back from its logs, and the table that it ends with.
#pragma once

#include "batch/folder.hpp"
#include "batch/plan.hpp"

namespace riffle::host {

struct RunResult {
  std::int64_t items = 0;
  double cost = 0;
  double probe_cost = 0;
  double matches = 0;
  bool oracle = false;
  bool by_this_build = false;
};

/// Nothing unless the file is a complete log.
std::optional<RunResult> read_result(const std::filesystem::path& log);

/// A row for each setting of the axes other than `seed`. `results` has an entry for each of the
/// plan's runs.
std::string results_table(const Plan& plan, const std::vector<std::optional<RunResult>>& results);

/// "1 run", "2 runs"
std::string counted(std::size_t count, std::string_view noun);

}  // namespace riffle::host

// What a batch reads back from a log.
#pragma once

#include "batch/failures.hpp"
#include "batch/folder.hpp"

namespace riffle::host {

struct RunResult {
  std::int64_t items = 0;
  double cost = 0;
  double probe_cost = 0;
  double matches = 0;
  double query_errors = 0;
  bool oracle = false;
  bool by_this_build = false;
  Failures failures;
  std::size_t answers = 0;  ///< a hash of its matches and its queries in error

  bool has_dead_filter() const;
};

/// Whether the file is a log whose run ended well.
bool is_complete_log(const std::filesystem::path& log);

/// Nothing unless the file is a complete log. `note` is the text of its note of errors, if any.
std::optional<RunResult> read_result(const std::filesystem::path& log, const std::string& note);

}  // namespace riffle::host

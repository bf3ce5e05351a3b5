// A first look at how a strategy plugin does: a small race on the test stream.
#pragma once

#include <functional>

#include "check/trial.hpp"

namespace riffle::host::check {

struct Contestant {
  std::string label;
  /// Runs the race's experiment with these KEY=VALUE changes.
  std::function<Transcript(const std::vector<std::string>&)> run;
};

/// Lines of a table with a row for each contestant. Its columns depend on the role.
std::string score_card(int role, const std::vector<Contestant>& contestants, std::int64_t seed);

}  // namespace riffle::host::check

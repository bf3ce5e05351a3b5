// The pieces from which these tests put their experiments together.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/harness.hpp"

namespace riffle::testing {

using Items = std::vector<std::int64_t>;

/// `monitors` is a list's content; `updater` is a table's.
inline std::string strategy(const std::string& monitors,
                            const std::string& updater = "plugin = 'frozen'") {
  return "\n[strategy]\norderer = { plugin = 'edge-greedy' }\nmonitors = [" + monitors +
         "]\nupdater = { " + updater + " }\n";
}

/// A stream with one script for each filter, and then the problem's tables.
inline std::string scripted(const std::vector<std::string>& scripts, int items,
                            const std::string& problem) {
  std::string toml = "[workload]\nplugin = 'scripted'\nitems = " + std::to_string(items);
  toml += "\noutcomes = [";
  for (const std::string& script : scripts) toml += "'" + script + "',";
  return toml + "]\n" + problem + "\n";
}

/// The items at which decisions of that kind were made.
inline Items items_of(const Recording& recording, const std::string& kind) {
  Items items;
  for (const RecordedDecision& decision : recording.decisions_of(kind)) {
    items.push_back(decision.item);
  }
  return items;
}

}  // namespace riffle::testing

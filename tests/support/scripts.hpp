// The pieces from which tests put their experiments together, and what they read from a recording.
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

inline std::string one_filter(const std::string& script, int items,
                              const std::string& selectivity) {
  return scripted({script}, items,
                  "[filters]\na = { selectivity = " + selectivity + " }\n[queries]\nq = ['a']");
}

inline std::string scripted_under(const std::string& strategy,
                                  const std::vector<std::string>& scripts,
                                  const std::string& sections) {
  std::string toml = "strategy = " + strategy + "\n[workload]\nplugin = 'scripted'\noutcomes = [";
  for (const std::string& script : scripts) toml += "'" + script + "', ";
  return toml + "]\n" + sections;
}

inline std::string synthetic_under(const std::string& strategy, const std::string& keys) {
  return "strategy = " + strategy + "\n[workload]\nplugin = 'synthetic'\n" + keys;
}

/// `rest` holds [filters] and [queries]. Without the latter, one query has all filters as written.
inline Recording run_scripts(const std::string& strategy, const std::vector<std::string>& scripts,
                             std::size_t items, const std::string& rest = "") {
  std::string toml = "strategy = { " + strategy + " }\n[workload]\nplugin = 'scripted'\nitems = ";
  toml += std::to_string(items) + "\noutcomes = [";
  std::string query = "\n[queries]\nq = [";
  for (std::size_t filter = 0; filter < scripts.size(); ++filter) {
    toml += "'" + scripts[filter] + "', ";
    query += {'\'', static_cast<char>('a' + filter), '\'', ','};
  }
  toml += "]\n" + rest;
  return run(rest.find("[queries]") == std::string::npos ? toml + query + "]\n" : toml);
}

/// Of 100 items, it drops those from `first` up to `stop`.
inline std::string dropping(int first, int stop) {
  return std::string(100, 'T').replace(first, stop - first, stop - first, 'F');
}

/// The items at which decisions of that kind were made.
inline Items items_of(const Recording& recording, const std::string& kind) {
  Items items;
  for (const RecordedDecision& decision : recording.decisions_of(kind)) {
    items.push_back(decision.item);
  }
  return items;
}

/// The query's order once the item has ended, from the log.
inline std::vector<int> order_after(const Recording& recording, const std::string& label,
                                    std::int64_t item, int query = 0) {
  const auto& table = recording.tables.at("/metrics/" + label + "/orders");
  std::vector<int> order(recording.queries[query].size());
  for (std::size_t row = 0; row < table.at("item").size() && table.at("item")[row] <= item; ++row) {
    if (table.at("query")[row] != query) continue;
    order[static_cast<int>(table.at("position")[row])] = static_cast<int>(table.at("filter")[row]);
  }
  return order;
}

}  // namespace riffle::testing

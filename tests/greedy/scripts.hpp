// Experiments for the "scripted" workload, in few words.
#pragma once

#include <string>
#include <vector>

#include "support/harness.hpp"

namespace riffle::testing {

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

// The query generator of FilAda's section 6.1.1.
#pragma once

#include <common/random_formula.hpp>
#include <numeric>
#include <riffle/workload.hpp>
#include <string>
#include <vector>

namespace riffle::common {

/// Gives each of the workload's filters a popularity from the range, and that many distinct
/// queries, chosen uniformly. A query that is left empty gets one random filter. The workload's
/// parameters must be called "queries" and "popularity". Adds nothing if the user wrote queries.
/// The share `formulas` of the queries are random formulas, of filters called f0, f1, ...
inline void add_random_queries(Setup& setup, Random random, int filters, int queries,
                               Range<int> popularity, double formulas = 0) {
  if (setup.has_user_queries()) return;
  if (popularity.high > queries) {
    throw BadInput("a filter cannot be in " + std::to_string(popularity.high) + " of " +
                       std::to_string(queries) +
                       " queries; lower \"popularity\" or raise \"queries\"",
                   "popularity");
  }
  constexpr std::int64_t kMostEdges = 20'000'000;  // The host's limit, checked before the work.
  if (std::int64_t{filters} * popularity.high > kMostEdges) {
    throw BadInput("the filters times their popularity may be at most " +
                       std::to_string(kMostEdges) + "; lower one of them",
                   "popularity");
  }
  std::vector<std::vector<int>> members(queries);
  std::vector<int> deck(queries);
  std::iota(deck.begin(), deck.end(), 0);
  for (int filter = 0; filter < filters; ++filter) {
    const int count = random.between(popularity.low, popularity.high);
    for (int drawn = 0; drawn < count; ++drawn) {
      std::swap(deck[drawn], deck[random.between(drawn, queries - 1)]);
      members[deck[drawn]].push_back(filter);
    }
  }
  for (int query = 0; query < queries; ++query) {
    if (members[query].empty()) members[query].push_back(random.below(filters));
  }
  for (int query = 0; query < queries; ++query) {
    const std::string name = "q" + std::to_string(query);
    if (!random.chance(formulas)) {
      setup.add_query(name, members[query]);
      continue;
    }
    std::vector<std::string> names;
    for (const int filter : members[query]) names.push_back("f" + std::to_string(filter));
    random.shuffle(names);
    setup.add_formula(name, random_formula(random, names));
  }
}

}  // namespace riffle::common

// A small random experiment for the "scripted" workload, with guards, errors and a drift, and its
// answers worked out from the definition.
#pragma once

#include <riffle/random.hpp>
#include <riffle/value.hpp>
#include <string>
#include <vector>

namespace riffle::testing {

struct RandomProblem {
  RandomProblem(std::uint64_t seed, int items) {
    Random random(seed);
    const int filters = random.between(1, 12);
    const double error_rate = random.chance(0.5) ? 0.1 : 0;
    const double guard_rate = random.chance(0.5) ? 0.15 : 0;
    std::string workload = "[workload]\nplugin = 'scripted'\noutcomes = [";
    std::string entries = "[filters]\n";
    for (int filter = 0; filter < filters; ++filter) {
      const double before = random.uniform();
      const double after = random.uniform();
      const int change = random.below(items);
      std::string& script = scripts.emplace_back();
      for (int item = 0; item < items; ++item) {
        const char outcome = random.chance(item < change ? before : after) ? 'T' : 'F';
        script += random.chance(error_rate) ? 'E' : outcome;
      }
      workload += "'" + script + "', ";
      guards.push_back(some(random, filter, guard_rate));
      entries += name(filter) + " = { cost = " + std::to_string(random.between(0, 9)) +
                 ", selectivity = " + std::to_string(before) + ", after = " + names(guards.back()) +
                 " }\n";
    }
    entries += "[queries]\n";
    for (int query = random.between(1, 8); query > 0; --query) {
      queries.push_back(some(random, filters, 0.25));
      queries.back().push_back(random.below(filters));
      entries += "q" + std::to_string(query) + " = " + names(queries.back()) + "\n";
    }
    toml = workload + "]\n" + entries;
  }

  /// Blocked unless every guard is true.
  Outcome outcome(int filter, std::int64_t item) const {
    for (const int guard : guards[filter]) {
      if (outcome(guard, item) != Outcome::True) return Outcome::Blocked;
    }
    if (scripts[filter][item] == 'E') return Outcome::Error;
    return scripts[filter][item] == 'T' ? Outcome::True : Outcome::False;
  }

  Outcome conjunction(const std::vector<int>& filters, std::int64_t item) const {
    Outcome all = Outcome::True;
    for (const int filter : filters) {
      for (const Outcome part : {conjunction(guards[filter], item), outcome(filter, item)}) {
        if (part == Outcome::False) return part;
        if (part != Outcome::True) all = Outcome::Error;
      }
    }
    return all;
  }

  std::vector<int> queries_that_are(Outcome wanted, std::int64_t item) const {
    std::vector<int> found;
    for (int query = 0; query < std::ssize(queries); ++query) {
      if (conjunction(queries[query], item) == wanted) found.push_back(query);
    }
    return found;
  }

  std::vector<std::string> scripts;
  std::vector<std::vector<int>> guards;
  std::vector<std::vector<int>> queries;
  std::string toml;  ///< only sections: put settings and the strategy before it

 private:
  static std::string name(int filter) { return {static_cast<char>('a' + filter)}; }
  static std::string names(const std::vector<int>& filters) {
    std::string list = "[";
    for (const int filter : filters) list += "'" + name(filter) + "', ";
    return list + "]";
  }
  static std::vector<int> some(Random& random, int count, double chance) {
    std::vector<int> chosen;
    for (int index = 0; index < count; ++index) {
      if (random.chance(chance)) chosen.push_back(index);
    }
    return chosen;
  }
};

}  // namespace riffle::testing

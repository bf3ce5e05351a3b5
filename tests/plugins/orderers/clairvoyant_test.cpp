// The clairvoyant orderer, against brute force.
#include <gmock/gmock.h>

#include <algorithm>

#include "support/random_problem.hpp"
#include "support/scripts.hpp"

namespace riffle::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Over every set of filters that could have run and that decides every query.
double cheapest_proof(const RandomProblem& problem, const std::vector<double>& costs, int item) {
  const auto mask_of = [](const std::vector<int>& filters) {
    unsigned mask = 0;
    for (const int filter : filters) mask |= 1U << filter;
    return mask;
  };
  const int count = static_cast<int>(costs.size());
  std::vector<unsigned> needs(count);
  unsigned runnable = 0;
  unsigned failing = 0;
  for (int filter = 0; filter < count; ++filter) {
    needs[filter] = 1U << filter;
    for (const int guard : problem.guards[filter]) needs[filter] |= needs[guard];
    if (problem.outcome(filter, item) != Outcome::Blocked) runnable |= 1U << filter;
    if (problem.outcome(filter, item) == Outcome::False) failing |= 1U << filter;
  }
  const auto closure = [&](unsigned set) {
    for (int filter = 0; filter < count; ++filter)
      set |= (set >> filter & 1U) != 0 ? needs[filter] : 0;
    return set;
  };
  std::vector<unsigned> queries;
  queries.reserve(problem.queries.size());
  for (const auto& query : problem.queries) queries.push_back(closure(mask_of(query)) & runnable);

  double least = 1e9;
  for (unsigned set = 0; set < 1U << count; ++set) {
    const auto decided = [&](unsigned query) {
      return (query & set & failing) != 0 || (query & ~set) == 0;
    };
    if ((set & ~runnable) != 0 || !std::ranges::all_of(queries, decided) || closure(set) != set)
      continue;
    double cost = 0;
    for (int filter = 0; filter < count; ++filter) cost += (set >> filter & 1U) * costs[filter];
    least = std::min(least, cost);
  }
  return least;
}

TEST(Clairvoyant, EqualsBruteForceWithOrWithoutLocalSearch) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const RandomProblem problem(seed, 10);
    const std::string steps = seed % 2 == 0 ? "0" : "30";
    const Recording floor =
        run("strategy = { orderer = { plugin = 'clairvoyant', steps = " + steps + " } }\n" +
            problem.toml);
    ASSERT_THAT(floor.tables.at("/metrics/clairvoyant/proven").at("share"), ElementsAre(1));
    for (const RecordedItem& item : floor.items) {
      ASSERT_EQ(item.matches, problem.queries_that_are(Outcome::True, item.index));
      ASSERT_EQ(item.cost, cheapest_proof(problem, floor.windows.back().filter_cost, item.index))
          << "seed " << seed << ", item " << item.index;
    }
  }
}

TEST(Clairvoyant, SaysWhenItIsAnEstimate) {
  const Recording large = run(synthetic_under("'clairvoyant'", "items = 3"));
  EXPECT_THAT(large.warnings, ElementsAre(HasSubstr("estimate of the floor")));
  EXPECT_THAT(large.tables.at("/metrics/clairvoyant/proven").at("share"), ElementsAre(0));
}

}  // namespace
}  // namespace riffle::testing

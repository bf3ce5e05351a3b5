#include "explain/settlement.hpp"

#include <algorithm>

#include "engine/residual_graph.hpp"

namespace riffle::host {

Settlement settle(const LoggedItem& item) {
  const Problem& problem = item.problem;
  WholeGraph whole(problem);
  ResidualGraph graph(whole);
  item.applicable ? graph.reset(*item.applicable) : graph.reset();
  riffle_state now{};
  graph.expose(now);

  Settlement settlement;
  const std::span answers(now.answer, problem.query_count());
  int open = settlement.applicable = std::ranges::count(answers, RIFFLE_PENDING);
  for (const std::int32_t query : item.unknown.value_or(std::vector<std::int32_t>())) {
    if (answers[query] != RIFFLE_PENDING) throw std::runtime_error("a closed query was skipped");
    graph.skip({&query, 1});
    --open;
  }
  settlement.answer.assign(answers.begin(), answers.end());
  for (const Step& step : item.steps) {
    if (graph.outcome(step.filter) != RIFFLE_PENDING || now.unmet_guards[step.filter] > 0)
      throw std::runtime_error("a filter ran twice, or before its guards");
    Settled& settled = settlement.by_step.emplace_back();
    for (const int guarded : problem.guarded_by[step.filter]) {
      if (step.outcome != RIFFLE_TRUE && graph.outcome(guarded) == RIFFLE_PENDING)
        settled.blocked.push_back(guarded);
    }
    graph.apply(step.filter, step.outcome);
    for (const int query : problem.queries_of[step.filter]) {
      if (settlement.answer[query] == now.answer[query]) continue;
      settlement.answer[query] = now.answer[query];
      settled.queries.push_back(query);
    }
    settled.open = open -= std::ssize(settled.queries);
  }
  if (open > 0) throw std::runtime_error("the item's evaluations leave a query open");
  return settlement;
}

std::vector<std::vector<int>> demands_of(const LoggedItem& item, const Settlement& settlement) {
  std::vector<int> step_of(item.problem.filters.size(), RIFFLE_NONE);
  for (int step = 0; step < std::ssize(item.steps); ++step) step_of[item.steps[step].filter] = step;
  std::vector<std::vector<int>> demands;
  for (int query = 0; query < item.problem.query_count(); ++query) {
    const std::uint8_t answer = settlement.answer[query];
    if (answer == RIFFLE_BLOCKED) continue;
    if (answer == RIFFLE_FALSE) demands.emplace_back();
    for (const int filter : item.problem.filters_of[query]) {
      const int step = step_of[filter];
      if (step == RIFFLE_NONE) continue;
      // Any one false filter refutes a query. A match or an error needs all that could run.
      if (answer != RIFFLE_FALSE) {
        demands.push_back({step});
      } else if (item.steps[step].outcome == RIFFLE_FALSE) {
        demands.back().push_back(step);
      }
    }
  }
  return demands;
}

}  // namespace riffle::host

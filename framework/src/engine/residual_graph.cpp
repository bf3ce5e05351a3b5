#include "engine/residual_graph.hpp"

#include <algorithm>

namespace riffle::host {

ResidualGraph::ResidualGraph(const Problem& problem)
    : problem_(problem), applies_(problem.queries.size()) {
  whole_.outcome.assign(problem.filters.size(), RIFFLE_PENDING);
  whole_.answer.assign(problem.queries.size(), RIFFLE_PENDING);
  whole_.tainted.assign(problem.queries.size(), 0);
  for (int query = 0; query < problem.query_count(); ++query) {
    whole_.pending_filters.push_back(std::ssize(problem.filters_of[query]));
  }
  for (int filter = 0; filter < problem.filter_count(); ++filter) {
    int edges = 0;
    for (const int query : problem.queries_of[filter]) edges += whole_.pending_filters[query];
    whole_.open_queries.push_back(std::ssize(problem.queries_of[filter]));
    whole_.open_edges.push_back(edges);
    whole_.unmet_guards.push_back(std::ssize(problem.guards_of[filter]));
  }
  matches_.reserve(problem.queries.size());
  errors_.reserve(problem.queries.size());
  reset();
}

void ResidualGraph::reset() {
  now_ = whole_;
  open_count_ = problem_.query_count();
  matches_.clear();
  errors_.clear();
}

void ResidualGraph::reset(std::span<const std::int32_t> applicable) {
  reset();
  std::ranges::fill(applies_, 0);
  for (const int query : applicable) applies_[query] = 1;
  for (int query = 0; query < problem_.query_count(); ++query) {
    if (applies_[query] == 0) close(query, RIFFLE_BLOCKED);
  }
  for (int filter = 0; filter < problem_.filter_count(); ++filter) {
    if (now_.open_queries[filter] > 0 || whole_.open_queries[filter] == 0) continue;
    now_.outcome[filter] = RIFFLE_BLOCKED;
    block_dependents(filter);
  }
}

void ResidualGraph::apply(int filter, std::uint8_t outcome) {
  now_.outcome[filter] = outcome;
  if (outcome == RIFFLE_FALSE) {
    for (const int query : problem_.queries_of[filter]) {
      if (now_.answer[query] == RIFFLE_PENDING) close(query, RIFFLE_FALSE);
    }
  } else {
    remove_edges(filter, outcome == RIFFLE_ERROR);
  }
  if (outcome == RIFFLE_TRUE) {
    for (const int dependent : problem_.guarded_by[filter]) --now_.unmet_guards[dependent];
  } else {
    block_dependents(filter);
  }
}

void ResidualGraph::close(int query, std::uint8_t answer) {
  now_.answer[query] = answer;
  --open_count_;
  const int edges = now_.pending_filters[query];
  for (const int member : problem_.filters_of[query]) {
    now_.open_queries[member] -= 1;
    now_.open_edges[member] -= edges;
  }
}

void ResidualGraph::remove_edges(int filter, bool taint) {
  for (const int query : problem_.queries_of[filter]) {
    if (now_.answer[query] != RIFFLE_PENDING) continue;
    if (taint) now_.tainted[query] = 1;
    for (const int member : problem_.filters_of[query]) --now_.open_edges[member];
    if (--now_.pending_filters[query] > 0) continue;
    const bool error = now_.tainted[query] != 0;
    close(query, error ? RIFFLE_ERROR : RIFFLE_TRUE);
    (error ? errors_ : matches_).push_back(query);
  }
}

void ResidualGraph::block_dependents(int filter) {
  for (const int dependent : problem_.guarded_by[filter]) {
    if (now_.outcome[dependent] != RIFFLE_PENDING) continue;
    now_.outcome[dependent] = RIFFLE_BLOCKED;
    remove_edges(dependent, true);
    block_dependents(dependent);
  }
}

const char* ResidualGraph::why_not_ready(int filter) const {
  if (outcome(filter) == RIFFLE_BLOCKED) return "is blocked";
  if (outcome(filter) != RIFFLE_PENDING) return "was already evaluated";
  return now_.open_queries[filter] == 0 ? "is in no open query" : "waits for a guard";
}

void ResidualGraph::sort_answers() {
  std::ranges::sort(matches_);
  std::ranges::sort(errors_);
}

void ResidualGraph::expose(riffle_state& state) const {
  state.outcome = now_.outcome.data();
  state.answer = now_.answer.data();
  state.open_queries = now_.open_queries.data();
  state.open_edges = now_.open_edges.data();
  state.unmet_guards = now_.unmet_guards.data();
  state.pending_filters = now_.pending_filters.data();
}

}  // namespace riffle::host

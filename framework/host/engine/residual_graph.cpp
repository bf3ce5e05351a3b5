#include "engine/residual_graph.hpp"

#include <algorithm>

namespace riffle::host {

WholeGraph::WholeGraph(const Problem& problem)
    : problem(problem),
      arrays(problem),
      counts(problem),
      losses(problem.queries.size() + 1),
      applies(problem.queries.size()),
      matters(problem.filters.size()) {
  for (const auto pending : {arrays.outcome, arrays.shown, arrays.answer})
    std::ranges::fill(pending, RIFFLE_PENDING);
  std::ranges::fill(arrays.edge_is_open, 1);
  for (int query = 0; query < problem.query_count(); ++query)
    arrays.pending_filters[query] = std::ssize(problem.filters_of[query]);
  for (int filter = 0; filter < problem.filter_count(); ++filter) {
    arrays.open_queries[filter] = std::ssize(problem.queries_of[filter]);
    arrays.open_edges[filter] = EdgeCounts::all_edges(problem, filter);
    arrays.unmet_guards[filter] = std::ssize(problem.guards_of[filter]);
  }
}

ResidualGraph::ResidualGraph(WholeGraph& whole)
    : problem_(whole.problem), whole_(whole), now_(whole.problem) {
  now_.copy(whole.arrays);
  matches_.reserve(problem_.queries.size());
  errors_.reserve(problem_.queries.size());
}

void ResidualGraph::reset() {
  now_.copy(whole_.arrays);
  open_count_ = problem_.query_count();
  matches_.clear();
  errors_.clear();
}

void ResidualGraph::reset(std::span<const std::int32_t> applicable) {
  reset();
  std::ranges::fill(whole_.applies, 0);
  for (const int query : applicable) whole_.applies[query] = 1;
  std::size_t others = 0;
  for (int query = 0; query < problem_.query_count(); ++query) {
    if (whole_.applies[query] == 0) whole_.losses[others++].query = query;
  }
  close(std::span(whole_.losses).first(others), RIFFLE_BLOCKED);
  for (int filter = 0; filter < problem_.filter_count(); ++filter) {
    if (now_.open_queries[filter] > 0 || whole_.arrays.open_queries[filter] == 0) continue;
    now_.outcome[filter] = RIFFLE_BLOCKED;
    block_dependents(filter);
  }
  if (problem_.has_formulas) std::ranges::copy(now_.outcome, now_.shown.begin());
}

void ResidualGraph::apply(int filter, std::uint8_t outcome) {
  now_.outcome[filter] = outcome;
  if (problem_.has_formulas) {
    now_.shown[filter] = outcome;
  } else if (outcome == RIFFLE_FALSE) {
    close(open_queries_of(filter), RIFFLE_FALSE);
  } else {
    remove_edges(filter, outcome == RIFFLE_ERROR);
  }
  if (outcome == RIFFLE_TRUE) {
    for (const int dependent : problem_.guarded_by[filter]) --now_.unmet_guards[dependent];
  } else {
    block_dependents(filter);
  }
  if (problem_.has_formulas) simplify_queries_of(filter);
}

std::span<EdgeLoss> ResidualGraph::open_queries_of(int filter) {
  EdgeLoss* end = whole_.losses.data();
  const std::uint8_t* answer = now_.answer.data();
  for (const int query : problem_.queries_of[filter]) {
    // No branch: whether a query is open is as good as random.
    end->query = query;
    end += answer[query] == RIFFLE_PENDING ? 1 : 0;
  }
  return {whole_.losses.data(), end};
}

void ResidualGraph::close(std::span<EdgeLoss> queries, std::uint8_t answer) {
  std::uint8_t* answers = now_.answer.data();
  const std::int32_t* pending = now_.pending_filters.data();
  for (EdgeLoss& loss : queries) {
    loss.queries = 1;
    loss.edges = pending[loss.query];
    answers[loss.query] = answer;
  }
  open_count_ -= static_cast<int>(queries.size());
  whole_.counts.subtract(queries, now_.open_queries.data(), now_.open_edges.data());
}

void ResidualGraph::remove_edges(int filter, bool taint) {
  std::span<EdgeLoss> queries = open_queries_of(filter);
  for (EdgeLoss& loss : queries) {
    const int query = loss.query;
    if (taint) now_.tainted[query] = 1;
    loss.edges = 1;
    loss.queries = --now_.pending_filters[query] == 0 ? 1 : 0;
    if (loss.queries == 0) continue;
    const bool error = now_.tainted[query] != 0;
    now_.answer[query] = error ? RIFFLE_ERROR : RIFFLE_TRUE;
    (error ? errors_ : matches_).push_back(query);
    --open_count_;
  }
  if (!whole_.keeps_open_edges) {
    const auto still_open = std::ranges::remove(queries, 0, &EdgeLoss::queries);
    queries = {queries.begin(), still_open.begin()};
  }
  whole_.counts.subtract(queries, now_.open_queries.data(), now_.open_edges.data());
}

void ResidualGraph::block_dependents(int filter) {
  for (const int dependent : problem_.guarded_by[filter]) {
    if (now_.outcome[dependent] != RIFFLE_PENDING) continue;
    now_.outcome[dependent] = RIFFLE_BLOCKED;
    if (problem_.has_formulas) {
      now_.shown[dependent] = RIFFLE_BLOCKED;
    } else {
      remove_edges(dependent, true);
    }
    block_dependents(dependent);
  }
}

const char* ResidualGraph::why_not_ready(int filter) const {
  if (outcome(filter) == RIFFLE_BLOCKED) return "is blocked";
  if (outcome(filter) != RIFFLE_PENDING) return "was already evaluated";
  if (now_.open_queries[filter] > 0) return "waits for a guard";
  return problem_.has_formulas ? "can change no open query" : "is in no open query";
}

void ResidualGraph::sort_answers() {
  std::ranges::sort(matches_);
  std::ranges::sort(errors_);
}

void ResidualGraph::expose(riffle_state& state) const {
  state.outcome = (problem_.has_formulas ? now_.shown : now_.outcome).data();
  state.answer = now_.answer.data();
  state.open_queries = now_.open_queries.data();
  state.open_edges = whole_.keeps_open_edges ? now_.open_edges.data() : nullptr;
  state.unmet_guards = now_.unmet_guards.data();
  state.pending_filters = now_.pending_filters.data();
}

}  // namespace riffle::host

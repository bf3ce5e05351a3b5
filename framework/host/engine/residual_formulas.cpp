// Where the residual graph reads the queries' trees: for formulas, whose edges are the filters that
// can still change them, and for skipped queries.
#include <climits>
#include <cmath>
#include <utility>

#include "engine/residual_graph.hpp"

namespace riffle::host {

Outcome ResidualGraph::simplified(int query) {
  return whole_.residue.assign(problem_.terms_of(query),
                               [&](int filter) { return Outcome{now_.outcome[filter]}; });
}

void ResidualGraph::set_answer(int query, Outcome answer) {
  now_.answer[query] = static_cast<std::uint8_t>(answer);
  if (answer != Outcome::False) (answer == Outcome::True ? matches_ : errors_).push_back(query);
}

void ResidualGraph::skip(std::span<const std::int32_t> queries) {
  for (std::size_t i = 0; i < queries.size(); ++i) whole_.losses[i].query = queries[i];
  close(std::span(whole_.losses).first(queries.size()), RIFFLE_BLOCKED);
  if (!problem_.has_formulas || decided()) return;
  for (const int query : queries) {
    for (const int filter : problem_.filters_of[query]) {
      if (now_.open_queries[filter] == 0) now_.shown[filter] = RIFFLE_BLOCKED;
    }
  }
}

int ResidualGraph::next_needed(int query, const std::function<double(int, bool)>& price) {
  simplified(query);
  const std::span<const Term> terms = problem_.terms_of(query);
  std::pair best(HUGE_VAL, INT_MAX);
  const auto consider = [&](int at, bool closes_by_holding) {
    if (!is_leaf(terms[at]) || !whole_.residue.matters(at)) return;
    const bool closing_outcome = (terms[at].need != 0) == closes_by_holding;
    best = std::min(best, {price(terms[at].filter, closing_outcome), terms[at].filter});
  };
  consider(0, false);
  for (int group = 0; group < std::ssize(terms); ++group) {
    if (is_leaf(terms[group])) continue;
    for (const int part : Parts(terms, group))
      consider(part, 2 * terms[group].need <= terms[group].parts);
  }
  return best.second != INT_MAX ? best.second : RIFFLE_NONE;
}

bool ResidualGraph::answer_if_proved(int query) {
  const Outcome answer = simplified(query);
  if (answer != Outcome::Pending) set_answer(query, answer);
  return answer != Outcome::Pending;
}

void ResidualGraph::simplify_queries_of(int filter) {
  const bool was_open = !decided();
  // A query has its filters' guards, so these are also the queries of what it has blocked.
  for (const int query : problem_.queries_of[filter]) {
    if (now_.answer[query] != RIFFLE_PENDING) continue;
    const std::span<const Term> terms = problem_.terms_of(query);
    const Outcome answer = simplified(query);
    int edges = 0;
    for (int at = 0; at < std::ssize(terms); ++at) {
      if (is_leaf(terms[at]) && whole_.residue.matters(at))
        edges += std::exchange(whole_.matters[terms[at].filter], 1) == 0 ? 1 : 0;
    }
    keep_marked_edges(query, edges);
    if (answer == Outcome::Pending) continue;
    set_answer(query, answer);
    --open_count_;
  }
  if (decided() && was_open) std::ranges::copy(now_.outcome, now_.shown.begin());
}

void ResidualGraph::keep_marked_edges(int query, int edges) {
  const int before = std::exchange(now_.pending_filters[query], edges);
  std::uint8_t* edge = &now_.edge_is_open[problem_.filters_of.raw().offsets[query]];
  for (const int filter : problem_.filters_of[query]) {
    const std::uint8_t stays = std::exchange(whole_.matters[filter], 0);
    if (std::exchange(*edge++, stays) == 0) continue;
    now_.open_edges[filter] += stays * edges - before;
    now_.open_queries[filter] += stays - 1;
    // Plugins for conjunctions take any pending filter of an open query to be worth picking.
    if (now_.open_queries[filter] == 0 && now_.shown[filter] == RIFFLE_PENDING)
      now_.shown[filter] = RIFFLE_BLOCKED;
  }
}

}  // namespace riffle::host

// The residual graph of a problem with formulas. An edge is a filter that can still change a query.
#include <utility>

#include "engine/residual_graph.hpp"

namespace riffle::host {

void ResidualGraph::simplify_queries_of(int filter) {
  const bool was_open = !decided();
  // A query has its filters' guards, so these are also the queries of what it has blocked.
  for (const int query : problem_.queries_of[filter]) {
    if (now_.answer[query] != RIFFLE_PENDING) continue;
    const std::span<const Term> terms = problem_.terms_of(query);
    const Outcome answer =
        whole_.residue.assign(terms, [&](int each) { return Outcome{now_.outcome[each]}; });
    int edges = 0;
    for (int at = 0; at < std::ssize(terms); ++at) {
      if (is_leaf(terms[at]) && whole_.residue.matters(at))
        edges += std::exchange(whole_.matters[terms[at].filter], 1) == 0 ? 1 : 0;
    }
    keep_marked_edges(query, edges);
    if (answer == Outcome::Pending) continue;
    now_.answer[query] = static_cast<std::uint8_t>(answer);
    --open_count_;
    if (answer != Outcome::False) (answer == Outcome::True ? matches_ : errors_).push_back(query);
  }
  if (decided() && was_open) now_.shown = now_.outcome;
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

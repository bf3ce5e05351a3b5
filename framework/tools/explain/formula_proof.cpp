#include <riffle/detail/proof_search.hpp>

#include "explain/proof.hpp"

namespace riffle::host {
namespace {

/// Only what was evaluated is known, and a purchase is a line of the bill.
struct Seen {
  Outcome outcome(int filter) const {
    return step_of[filter] == kNone ? Outcome::Pending
                                    : Outcome{item.steps[step_of[filter]].outcome};
  }
  std::span<const int> guards_of(int filter) const { return item.problem.guards_of[filter]; }
  std::vector<int> purchases_of(int filter) const {
    std::vector<int> lines = bill.needs[step_of[filter]];
    lines.push_back(step_of[filter]);
    return lines;
  }

  const LoggedItem& item;
  const Bill& bill;
  std::vector<int> step_of;
};

}  // namespace

Proof cheapest_proof(const Bill& bill, const LoggedItem& item,
                     std::span<const std::uint8_t> answers) {
  constexpr std::int64_t kNodes = 500;
  Seen seen{item, bill, std::vector<int>(item.problem.filters.size(), kNone)};
  for (int step = 0; step < std::ssize(item.steps); ++step)
    seen.step_of[item.steps[step].filter] = step;
  std::vector<proof::Need> needs;
  for (int query = 0; query < item.problem.query_count(); ++query) {
    if (answers[query] == RIFFLE_BLOCKED) continue;
    needs.push_back(
        proof::Needs(seen).to_prove(item.problem.terms_of(query), Outcome{answers[query]}));
  }
  std::vector<double> costs;
  for (const Bill::Line& line : bill.lines) costs.push_back(line.cost);
  const proof::Search search(proof::all_of(std::move(needs)), costs, kNodes);
  Proof found{std::vector<bool>(costs.size()), search.best().cost, search.is_exact(),
              search.floor()};
  for (const int line : search.best().purchases) found.pays[line] = true;
  return found;
}

}  // namespace riffle::host

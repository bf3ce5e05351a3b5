// Which outcome of each filter cuts its queries short: false in an `and`, true in an `or`.
#pragma once

#include <riffle/run.hpp>
#include <vector>

namespace riffle::common {

/// For each filter, from -1 if that is false wherever it stands, to 1 if it is always true.
inline std::vector<double> decisive_outcomes(const Run& run) {
  std::vector<double> votes(run.filter_count(), run.has_formulas() ? 0 : -1);
  if (!run.has_formulas()) return votes;
  std::vector<int> leaves(run.filter_count());
  for (int query = 0; query < run.query_count(); ++query) {
    const std::span<const Term> terms = run.terms_of(query);
    for (int group = 0; group < std::ssize(terms); ++group) {
      const int holding =
          int{terms[group].need == 1} - int{terms[group].need == terms[group].parts};
      for (const int part : Parts(terms, group)) {
        if (!is_leaf(terms[part])) continue;
        votes[terms[part].filter] += terms[part].need == 1 ? holding : -holding;
        ++leaves[terms[part].filter];
      }
    }
  }
  for (int filter = 0; filter < run.filter_count(); ++filter) {
    if (leaves[filter] > 0) votes[filter] /= leaves[filter];
  }
  return votes;
}

}  // namespace riffle::common

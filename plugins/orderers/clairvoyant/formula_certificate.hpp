// The cheapest set of evaluations that proves an item's formulas, given all its outcomes.
#pragma once

#include <riffle/detail/proof_search.hpp>
#include <riffle/run.hpp>

namespace riffle::clairvoyant {

/// A purchase is a filter, or the number of filters plus a feature.
class FormulaCertificate {
 public:
  explicit FormulaCertificate(Run& run) : run_(run) {}

  std::span<const int> filters() const { return filters_; }

  /// Returns whether the set is proven cheapest.
  bool find(std::int64_t nodes) {
    outcomes_.clear();
    std::vector<double> costs;
    for (int filter = 0; filter < run_.filter_count(); ++filter) {
      const bool useful = run_.is_pending(filter) && run_.open_queries(filter) > 0;
      Run::Peek peek = useful ? run_.peek(filter) : Run::Peek{run_.outcome(filter), 0};
      // What is known to be blocked, or to matter no longer, is as good as a free error.
      if (!useful && peek.outcome == Outcome::Blocked) peek.outcome = Outcome::Error;
      outcomes_.push_back(peek.outcome);
      costs.push_back(peek.own_cost);
    }
    for (int feature = 0; feature < run_.feature_count(); ++feature)
      costs.push_back(run_.feature_paid(feature) ? 0 : run_.feature_cost(feature));

    std::vector<proof::Need> needs;
    for (int query = 0; query < run_.query_count(); ++query) {
      if (!run_.is_open(query)) continue;
      const std::span<const Term> terms = run_.terms_of(query);
      const Outcome answer = residue_.assign(terms, [&](int filter) { return outcome(filter); });
      needs.push_back(proof::Needs(*this).to_prove(terms, answer));
    }
    const proof::Search search(proof::all_of(std::move(needs)), costs, nodes);
    filters_ = search.best().purchases;
    std::erase_if(filters_, [&](int purchase) { return purchase >= run_.filter_count(); });
    return search.is_exact();
  }

  Outcome outcome(int filter) const { return outcomes_[filter]; }
  std::span<const int> guards_of(int filter) const {
    return run_.is_pending(filter) ? run_.guards_of(filter) : std::span<const int>();
  }
  std::vector<int> purchases_of(int filter) const {
    if (!run_.is_pending(filter)) return {};
    std::vector<int> purchases{filter};
    for (const int feature : run_.features_of(filter))
      purchases.push_back(run_.filter_count() + feature);
    return purchases;
  }

 private:
  Run& run_;
  std::vector<Outcome> outcomes_;
  std::vector<int> filters_;
  Residue residue_;
};

}  // namespace riffle::clairvoyant

#include "engine/promise_keeper.hpp"

#include <riffle/random.hpp>

#include "support/sha256.hpp"

namespace riffle::host {
namespace {

Grant grant_of(const ItemState& item, int query) {
  const auto found = std::ranges::lower_bound(item.grants, query, {}, &Grant::query);
  return found != item.grants.end() && found->query == query ? *found : Grant{.query = query};
}

}  // namespace

PromiseKeeper::PromiseKeeper(const PromiseSettings& promise, std::int64_t seed, Books& books)
    : promise_(promise),
      books_(books),
      // By another road than any plugin's seed.
      coin_key_(std::stoull(sha256(fmt::format("coins {}", seed)).substr(0, 16), nullptr, 16)),
      accounts_(promise.pooled ? 1 : books.problem.queries.size(), {RecallAccount(promise)}),
      tallies_(books.problem.queries.size()) {}

void PromiseKeeper::offer_service(Instance& gate) {
  gate_ = &gate;
  service_.size = sizeof service_;
  service_.context = this;
  service_.recall = promise_.recall;
  service_.confidence = promise_.confidence;
  service_.pooled = promise_.pooled ? 1 : 0;
  service_.account = [](void* context, std::int32_t query) -> const riffle_account* {
    auto& self = *static_cast<PromiseKeeper*>(context);
    self.gate_->serve([&] {
      self.require_query(query);
      const RecallAccount& account = self.account_of(query);
      self.shown_ = {sizeof shown_, account.found(), account.slack(), account.least_chance()};
    });
    return &self.shown_;
  };
  service_.granted = [](void* context, std::int32_t query) {
    auto& self = *static_cast<PromiseKeeper*>(context);
    return self.gate_->serve([&] {
      self.require_query(query);
      return grant_of(self.books_.shown(), query).chance;
    });
  };
  gate.offer(RIFFLE_PROMISE_SERVICE, &service_);
}

void PromiseKeeper::require_query(int query) const {
  if (query >= 0 && query < books_.state.query_count) return;
  gate_->fail(fmt::format("at item {} it asked about query {}, but the queries are 0 to {}",
                          books_.state.item, query, books_.state.query_count - 1));
}

/// One account needs independent coins. Separate ones can share an item's, and then skip together,
/// which spares the filters that they share.
double PromiseKeeper::coin(std::int64_t item, int query) const {
  const std::uint64_t of_item = Random(coin_key_ + item).bits();
  return Random(of_item + (promise_.pooled ? query : 0)).uniform();
}

void PromiseKeeper::grant(ItemState& item, Strategist& gate) {
  gate.plugin.call(gate.hooks.item_begins);
  asked_.clear();
  for (int query = 0; query < books_.state.query_count; ++query) {
    if (item.graph.answer(query) != RIFFLE_PENDING) continue;
    const double asked = gate.plugin.call(gate.hooks.chance, query);
    if (const bool valid = asked >= 0 && asked <= 1; !valid) {
      gate.plugin.fail(fmt::format("at item {} it gave \"{}\" the chance {}; give one from 0 to 1",
                                   item.raw.index, books_.problem.queries[query].name, asked));
    }
    Account& account = accounts_[index_of(query)];
    if (!account.bound.bears_a_skip()) continue;
    account.was_open = true;
    const double chance = std::max(asked, account.bound.least_chance());
    if (chance < 1) asked_.push_back({query, chance, false, account.overdrafts});
  }
  item.grants = asked_;
  for (Grant& grant : item.grants) {
    grant.skipped = coin(item.raw.index, grant.query) >= grant.chance;
    if (grant.skipped) item.skipped.push_back(grant.query);
  }
  item.graph.skip(item.skipped);
}

void PromiseKeeper::withdraw_stale(ItemState& item) const {
  for (Grant& grant : item.grants) {
    if (grant.overdrafts != accounts_[index_of(grant.query)].overdrafts) grant.chance = 1;
  }
}

void PromiseKeeper::confirm(ItemState& item) {
  for (Grant& grant : item.grants) {
    Account& account = accounts_[index_of(grant.query)];
    if (grant.overdrafts == account.overdrafts && !account.bound.bears_a_skip()) {
      // Later items need not wait for their turn to hear it, so their calls still go in batches.
      ++account.overdrafts;
      overdrawn_ = true;
    }
    if (grant.overdrafts != account.overdrafts) {
      grant.chance = 1;
    } else if (item.graph.answer(grant.query) == RIFFLE_TRUE) {
      account.bound.add_match(grant.chance);
    }
  }
}

int PromiseKeeper::owed_filter(ItemState& item) const {
  const riffle_state& estimates = books_.state;
  const auto price = [&](int filter, bool outcome) {
    double cost = estimates.own_cost[filter];
    for (const int feature : books_.problem.features_of[filter])
      cost += item.feature_paid[feature] != 0 ? 0 : estimates.feature_cost[feature];
    const double selectivity = estimates.selectivity[filter];
    return cost / std::max(outcome ? selectivity : 1 - selectivity, 1e-9);
  };
  for (const Grant& grant : item.grants) {
    if (!grant.skipped || grant.chance < 1) continue;
    if (const int filter = item.graph.next_needed(grant.query, price); filter != RIFFLE_NONE)
      return filter;
  }
  return RIFFLE_NONE;
}

void PromiseKeeper::close(ItemState& item) {
  item.skips.clear();
  for (Grant& grant : item.grants) {
    if (!grant.skipped) continue;
    grant.skipped = grant.chance < 1;
    if (item.graph.answer_if_proved(grant.query)) continue;
    item.skips.push_back(grant);
    SkipTally& tally = tallies_[grant.query];
    ++tally.answers;
    ++tally.skips;
    tally.least_chance = std::min(tally.least_chance, grant.chance);
  }
  for (int query = 0; query < books_.state.query_count; ++query)
    tallies_[query].answers += item.graph.answer(query) != RIFFLE_BLOCKED ? 1 : 0;
  if (item.stage != ItemState::Stage::Everything) {
    const bool exact = item.skips.empty() && since_first_skip_.items == 0;
    Spending& spending = exact ? before_first_skip_ : since_first_skip_;
    ++spending.items;
    spending.cost += item.cost;
  }

  item.graph.sort_answers();
  item.grants_of_matches.clear();
  for (const int query : item.graph.matches()) {
    const Grant& grant = item.grants_of_matches.emplace_back(grant_of(item, query));
    SkipTally& tally = tallies_[query];
    ++tally.matches;
    if (grant.skipped) {
      ++tally.proved_anyway;
    } else if (grant.chance < 1) {
      tally.lost += (1 - grant.chance) / grant.chance;
      tally.lost_variance += (1 - grant.chance) / (grant.chance * grant.chance);
    } else {
      accounts_[index_of(query)].bound.add_match(1);
    }
  }
}

}  // namespace riffle::host

// Keeps a promise of recall, whatever the gate asks for. It owns the accounts and the coins.
//
// A grant is provisional until its item is the oldest. Only then are all earlier matches known, so
// only then is it put to the account. If that cannot bear it, the query is answered after all.
#pragma once

#include <utility>
#include <vector>

#include "engine/recall_account.hpp"
#include "engine/strategist.hpp"

namespace riffle::host {

/// What a query has given up, for an estimate of its recall.
struct SkipTally {
  std::int64_t answers = 0;  ///< the items to which it applied
  std::int64_t skips = 0;
  std::int64_t matches = 0;
  std::int64_t proved_anyway = 0;  ///< of those, the ones that had been skipped
  // Of the matches that lost their toss, as inferred from those that won it.
  double lost = 0;
  double lost_variance = 0;
  double least_chance = 1;  ///< among the skips
};

/// Of some items, calibration aside.
struct Spending {
  std::int64_t items = 0;
  double cost = 0;

  double mean() const { return cost / static_cast<double>(items); }
};

class PromiseKeeper : boost::noncopyable {
 public:
  PromiseKeeper(const PromiseSettings& promise, std::int64_t seed, Books& books);

  /// Before the gate is created.
  void offer_service(Instance& gate);

  /// Asks the gate about each open query, tosses the coins, and closes the queries that lose.
  void grant(ItemState& item, Strategist& gate);
  /// Withdraws the grants of any account that has been overdrawn since they were made.
  void withdraw_stale(ItemState& item) const;
  /// Puts the oldest item's grants to their accounts, once its open queries are decided.
  void confirm(ItemState& item);
  /// Whether that has left grants of later items stale. It says so once.
  bool was_overdrawn() { return std::exchange(overdrawn_, false); }
  /// A filter that a skipped query needs now that its grant is withdrawn, or RIFFLE_NONE.
  int owed_filter(ItemState& item) const;
  /// After the item's last evaluation: answers what those prove anyway, and counts the matches.
  void close(ItemState& item);

  const PromiseSettings& promise() const { return promise_; }
  const RecallAccount& account_of(int query) const { return accounts_[index_of(query)].bound; }
  /// Whether its account could ever bear a skip.
  bool was_open(int query) const { return accounts_[index_of(query)].was_open; }
  const std::vector<SkipTally>& tallies() const { return tallies_; }
  const Spending& before_first_skip() const { return before_first_skip_; }
  const Spending& since_first_skip() const { return since_first_skip_; }

 private:
  struct Account {
    RecallAccount bound;
    std::int64_t overdrafts = 0;
    bool was_open = false;
  };

  int index_of(int query) const { return promise_.pooled ? 0 : query; }
  double coin(std::int64_t item, int query) const;
  void require_query(int query) const;

  PromiseSettings promise_;
  Books& books_;
  std::uint64_t coin_key_;
  std::vector<Account> accounts_;
  std::vector<SkipTally> tallies_;
  Spending before_first_skip_;
  Spending since_first_skip_;
  bool overdrawn_ = false;

  Instance* gate_ = nullptr;
  std::vector<Grant> asked_;
  riffle_promise_service service_{};
  riffle_account shown_{};
};

}  // namespace riffle::host

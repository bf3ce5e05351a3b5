// Replays a promise's accounts from /matches and /skips, by the bound's definition in
// docs/promise.md. It shares no logic with the engine, and assumes nothing of its least chances.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "experiment/promise_settings.hpp"
#include "store/column_reader.hpp"

namespace riffle::host {

class PromiseAudit {
 public:
  /// `section` is the log's [promise].
  PromiseAudit(hid_t log, Node section);

  /// Holds the item's grants to their accounts, and returns the queries that must have an answer.
  /// `applicable` is sorted, or nothing where every query applies. Throws a Discrepancy.
  std::vector<std::int64_t> answered(std::int64_t item,
                                     std::optional<std::vector<std::int64_t>> applicable);
  void finish();

 private:
  static constexpr int kRates = 9;

  struct Account {
    std::int64_t found = 0;
    std::array<double, kRates> charges{};  ///< each times its rate; infinite once it is given up
  };
  struct Grant {
    std::int64_t query;
    double chance;
    bool counted;  ///< a match that won its toss
  };
  struct Rows {
    Rows(hid_t log, const char* table);

    ColumnReader<std::int64_t> item;
    ColumnReader<std::int64_t> query;
    ColumnReader<double> chance;
  };

  std::vector<Grant> take(Rows& rows, std::int64_t item) const;
  void put(std::int64_t item, const Grant& grant);

  PromiseSettings promise_;
  std::int64_t queries_;
  std::vector<Account> accounts_;
  Rows matches_;
  ColumnReader<std::int64_t> match_skipped_;
  Rows skips_;
};

}  // namespace riffle::host

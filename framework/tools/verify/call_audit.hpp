// Holds /calls to its rules, and to the evaluations that shared each call's cost.
#pragma once

#include "verify/item_audit.hpp"

namespace riffle::host {

class CallAudit {
 public:
  /// Reads /calls, if there is one, and checks each row by itself.
  explicit CallAudit(hid_t log);

  /// Tells `items` which filters and features may be charged more than is stated.
  void inform(ItemAudit& items) const;
  /// Evaluations that an ItemAudit has passed.
  void add(const std::vector<LoggedEvaluation>& evaluations);
  /// Unless `all_used`, some results went to an oracle, or to items that the run never ended.
  void finish(const ItemAudit& items, bool all_used) const;

 private:
  struct Sums {
    bool is_called = false;
    std::int64_t items = 0;
    std::int64_t results = 0;  ///< true or false
    double cost = 0;
  };

  std::vector<Sums> filter_calls_;
  std::vector<Sums> feature_calls_;
  std::vector<Sums> evaluated_;
};

}  // namespace riffle::host

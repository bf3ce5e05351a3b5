// The answers of a log's formulas, straight from their text and Kleene's truth tables.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "experiment/formula.hpp"
#include "store/hdf5.hpp"

namespace riffle::host {

class FormulaAudit {
 public:
  /// What some outcomes say of a formula.
  struct Truth {
    bool is_true = false;
    bool is_false = false;
    bool may_be_true = false;  ///< if the filters that could still run fell well
    bool may_be_false = false;
  };
  /// Of a filter by itself.
  using Known = std::function<Truth(int filter)>;

  FormulaAudit(hid_t log, const std::vector<std::vector<int>>& guards_of);

  void begin_item(Known known);
  Truth of_query(int query, int depth = 0);

 private:
  Truth of(const Formula& formula, int depth);
  Truth of_filter(int filter, int depth);

  std::vector<std::vector<int>> guards_of_;
  std::vector<Formula> formulas_;
  std::unordered_map<std::string, int> filters_;
  std::unordered_map<std::string, int> queries_;
  Known known_;
  std::vector<std::optional<Truth>> filter_truth_;
  std::vector<std::optional<Truth>> query_truth_;
};

}  // namespace riffle::host

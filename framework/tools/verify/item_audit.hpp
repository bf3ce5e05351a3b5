// Holds one item's evaluations to the engine's rules, and derives its answers from their
// definition. It shares no logic with the engine, so that it can catch the engine's mistakes.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "verify/formula_audit.hpp"

namespace riffle::host {

/// The log contradicts itself.
class Discrepancy : public std::runtime_error {
 public:
  Discrepancy(std::int64_t item, const std::string& fault)
      : std::runtime_error("item " + std::to_string(item) + ": " + fault) {}
};

struct LoggedEvaluation {
  std::int64_t filter;
  std::int64_t outcome;
  double cost;
  std::int64_t purpose;
  std::int64_t plugin;
};

struct DerivedItem {
  double cost = 0;
  std::vector<std::int64_t> matches;
  std::vector<std::int64_t> errors;
};

/// Equal but for the rounding of a sum of so many terms.
bool costs_agree(double a, double b, std::int64_t terms = 0);

class ItemAudit {
 public:
  /// Reads the problem.
  explicit ItemAudit(hid_t log);

  /// `applicable` is nothing where every query applies. Throws a Discrepancy.
  DerivedItem derive(std::int64_t item, const std::vector<LoggedEvaluation>& evaluations,
                     const std::optional<std::vector<std::int64_t>>& applicable);
  /// It has calls, so retries and an overhead may come on top of its stated cost.
  void allow_surcharge(bool is_feature, int index) {
    (is_feature ? feature_surcharged_ : filter_surcharged_)[index] = true;
  }
  const std::vector<int>& features_of(int filter) const { return features_of_[filter]; }

 private:
  using Members = std::vector<std::vector<int>>;

  void admit(const LoggedEvaluation& evaluation);
  void check_cost(const LoggedEvaluation& evaluation);
  bool is_blocked(int filter, int depth);
  void answer(std::int64_t query, DerivedItem& derived);
  FormulaAudit::Truth truth_of(int filter);

  std::vector<double> filter_cost_;
  std::vector<double> feature_cost_;
  std::vector<bool> filter_surcharged_;
  std::vector<bool> feature_surcharged_;
  std::int64_t plugins_;
  Members filters_of_;
  Members guards_of_;
  Members features_of_;
  std::optional<FormulaAudit> formulas_;
  // Of the current item.
  std::int64_t item_ = 0;
  std::vector<std::uint8_t> outcome_;
  std::vector<std::optional<bool>> blocked_;
  std::vector<bool> feature_paid_;
  std::vector<bool> feature_worked_;  ///< some filter that tests it was true or false
};

}  // namespace riffle::host

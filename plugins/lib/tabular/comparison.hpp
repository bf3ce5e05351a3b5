// The six comparisons, for every plugin that lets the user choose one.
#pragma once

#include <compare>
#include <optional>
#include <string_view>

namespace riffle::tabular {

/// For which orders of its two sides a comparison is true.
struct Comparison {
  bool less = false;
  bool equal = false;
  bool greater = false;
};

inline std::optional<Comparison> comparison_named(std::string_view symbol) {
  if (symbol == "<") return Comparison{true, false, false};
  if (symbol == "<=") return Comparison{true, true, false};
  if (symbol == "==") return Comparison{false, true, false};
  if (symbol == "!=") return Comparison{true, false, true};
  if (symbol == ">=") return Comparison{false, true, true};
  if (symbol == ">") return Comparison{false, false, true};
  return std::nullopt;
}

/// NaN is a missing value, so it makes even != false.
inline bool holds(Comparison comparison, std::partial_ordering order) {
  return (comparison.less && order < 0) || (comparison.equal && order == 0) ||
         (comparison.greater && order > 0);
}

}  // namespace riffle::tabular

#include "verify/formula_audit.hpp"

#include <algorithm>

#include "store/stored_table.hpp"
#include "support/limits.hpp"

namespace riffle::host {
namespace {

using Truth = FormulaAudit::Truth;

Truth at_least(std::int64_t need, const std::vector<Truth>& parts) {
  const auto count = [&](bool Truth::* what) { return std::ranges::count_if(parts, what); };
  const std::int64_t spare = std::ssize(parts) - need;
  return {count(&Truth::is_true) >= need, count(&Truth::is_false) > spare,
          count(&Truth::may_be_true) >= need, count(&Truth::may_be_false) > spare};
}

int deeper(int depth) {
  // A query takes a few levels to name the next.
  if (depth <= 4 * limits::kQueryChain + limits::kGuardDepth) return depth + 1;
  throw std::runtime_error("its queries or guards form a cycle, or nest too deep to check");
}

}  // namespace

FormulaAudit::FormulaAudit(hid_t log, const std::vector<std::vector<int>>& guards_of)
    : guards_of_(guards_of) {
  const StoredTable queries(log, "/queries");
  for (int filter = 0; const std::string& name :
                       StoredTable(log, "/filters").texts("name", {0, std::ssize(guards_of)}))
    filters_.emplace(name, filter++);
  for (int query = 0; const std::string& name : queries.texts("name", queries.rows()))
    queries_.emplace(name, query++);
  for (const std::string& text : queries.texts("formula", queries.rows()))
    formulas_.push_back(parse_formula(text));
}

void FormulaAudit::begin_item(Known known) {
  known_ = std::move(known);
  filter_truth_.assign(guards_of_.size(), std::nullopt);
  query_truth_.assign(formulas_.size(), std::nullopt);
}

Truth FormulaAudit::of_query(int query, int depth) {
  std::optional<Truth>& truth = query_truth_.at(query);
  if (!truth) truth = of(formulas_[query], deeper(depth));
  return *truth;
}

Truth FormulaAudit::of_filter(int filter, int depth) {
  std::optional<Truth>& truth = filter_truth_[filter];
  if (truth) return *truth;
  std::vector<Truth> parts{known_(filter)};
  for (const int guard : guards_of_[filter]) parts.push_back(of_filter(guard, deeper(depth)));
  return truth.emplace(at_least(std::ssize(parts), parts));
}

Truth FormulaAudit::of(const Formula& formula, int depth) {
  if (formula.kind == Formula::Kind::Name) {
    if (const auto filter = filters_.find(formula.name); filter != filters_.end())
      return of_filter(filter->second, depth);
    if (const auto query = queries_.find(formula.name); query != queries_.end())
      return of_query(query->second, depth);
    throw std::runtime_error("a formula names \"" + formula.name + "\", which it does not have");
  }
  std::vector<Truth> parts;
  for (const Formula& part : formula.parts) parts.push_back(of(part, deeper(depth)));
  if (formula.kind == Formula::Kind::AtLeast) return at_least(formula.need, parts);
  return {parts[0].is_false, parts[0].is_true, parts[0].may_be_false, parts[0].may_be_true};
}

}  // namespace riffle::host

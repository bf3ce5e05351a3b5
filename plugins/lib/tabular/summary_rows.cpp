#include "summary_rows.hpp"

#include <cmath>

#include "dialect.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

/// A sign, or an abbreviation in brackets; but not "(12)", "(none)", "[deleted]" or the
/// "(D)" of a withheld value.
bool is_surely_unit(std::string_view text) {
  constexpr std::size_t kLongestAbbreviation = 4;
  if (is_any_of(text, {"%", "$", "€", "£", "°C", "km/h"})) return true;
  const bool bracketed = (text.starts_with('[') && text.ends_with(']')) ||
                         (text.starts_with('(') && text.ends_with(')'));
  if (!bracketed) return false;
  const Cell inner{std::string(text.substr(1, text.size() - 2))};
  if (text.starts_with('(') &&
      std::ranges::all_of(inner.text, [](char c) { return c >= 'A' && c <= 'Z'; }))
    return false;
  return inner.text.size() <= kLongestAbbreviation && kind_of(inner) == CellKind::Word;
}

}  // namespace

FirstRow judge_first_row(const std::deque<Record>& sample, const Options& options) {
  if (sample.empty()) return FirstRow::Data;
  const auto kind = [&](const Cell& cell) {
    const bool missing = std::ranges::count(options.missing, trim(cell.text)) > 0;
    return missing ? CellKind::Nothing : kind_of(cell);
  };
  const std::vector<Cell>& first = sample.front().cells;
  bool over_figures = false;
  bool stands_out = true;
  bool sure = false;
  for (std::size_t column = 0; column < first.size(); ++column) {
    if (kind(first[column]) == CellKind::Nothing) continue;
    if (kind(first[column]) == CellKind::Figure) return FirstRow::Data;
    int figures = 0;
    int words = 0;
    for (auto row = sample.begin() + 1; row != sample.end(); ++row) {
      const Cell& cell = row->cells[column];
      const CellKind below = is_total_label(cell) ? CellKind::Nothing : kind(cell);
      figures += below == CellKind::Figure ? 1 : 0;
      words += below == CellKind::Word ? 1 : 0;
    }
    if (words > figures) return FirstRow::Data;
    over_figures |= figures > 0;
    stands_out &= 10 * words <= figures;  // or else words are usual here, as among postcodes
    sure |= is_surely_unit(trim(first[column].text));
  }
  if (over_figures && sure) return FirstRow::Units;
  // A lone column may well start with one bad cell.
  return over_figures && stands_out && first.size() > 1 ? FirstRow::Unclear : FirstRow::Data;
}

bool is_total_label(const Cell& cell) {
  return is_any_of(trim(cell.text), {"total", "totals", "total:", "grand total", "sum"});
}

bool is_sum(double total, double sum) {
  return std::isfinite(sum) && sum != 0 && std::abs(total - sum) <= 0.005 * std::abs(sum);
}

}  // namespace riffle::tabular

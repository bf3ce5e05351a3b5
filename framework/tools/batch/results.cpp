#include "batch/results.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "run/summary.hpp"
#include "support/figure.hpp"
#include "support/quoting.hpp"

namespace riffle::host {
namespace {

using Row = std::vector<std::string>;

/// On one line, and with no control character. A named table goes by its name.
std::string shown(const Node& value) {
  if (const Node* name = value.find("name")) return shown(*name);
  const bool plain = value.is(Node::Kind::Text) && !value.text.empty() &&
                     in_quotes(value.text).size() == value.text.size() + 2;
  return plain ? value.text : value.to_inline();
}

/// Runs; the mean and standard deviation of their cost an item; its share in probes; mean matches;
/// the share of errors; remarks. Flagged runs count only in the first and the last two.
Row statistics(const std::set<std::size_t>& runs, const Results& results, const Flags& flags) {
  std::size_t finished = 0;
  std::size_t flagged = 0;
  std::vector<double> costs;
  RunResult total;
  for (const std::size_t run : runs) {
    const std::optional<RunResult>& result = results[run];
    if (!result) continue;
    ++finished;
    total.oracle = total.oracle || result->oracle;
    total.failures.errors += result->failures.errors;
    total.failures.evaluations += result->failures.evaluations;
    if (flags[run] != Flag::None) {
      ++flagged;
      continue;
    }
    if (result->items > 0) costs.push_back(result->cost / static_cast<double>(result->items));
    total.cost += result->cost;
    total.probe_cost += result->probe_cost;
    total.matches += result->matches;
  }
  std::string remarks = total.oracle ? "(oracle)" : "";
  if (flagged > 0) remarks += fmt::format("{}({} flagged)", total.oracle ? " " : "", flagged);
  const auto count = static_cast<double>(costs.size());
  const double mean = std::accumulate(costs.begin(), costs.end(), 0.0) / count;
  double squares = 0;
  for (const double cost : costs) squares += (cost - mean) * (cost - mean);
  return {
      finished == runs.size() ? std::to_string(finished)
                              : fmt::format("{} of {}", finished, runs.size()),
      count > 0 ? figure(mean) : "-",
      count > 1 ? figure(std::sqrt(squares / (count - 1))) : "-",
      total.cost > 0 ? fmt::format("{:.1f}%", 100 * total.probe_cost / total.cost) : "-",
      finished > flagged ? figure(total.matches / static_cast<double>(finished - flagged)) : "-",
      finished > 0 ? error_share(total.failures.errors, total.failures.evaluations) : "-",
      remarks};
}

/// The first `labels` columns go to the left, the rest to the right.
std::string aligned(const std::vector<Row>& rows, std::size_t labels) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      const auto starts_character = [](unsigned char byte) { return (byte & 0xc0) != 0x80; };
      widths[c] = std::max<std::size_t>(widths[c], std::ranges::count_if(row[c], starts_character));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      text += c < labels ? fmt::format("{:<{}}  ", row[c], widths[c])
                         : fmt::format("{:>{}}  ", row[c], widths[c]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string results_table(const Plan& plan, const Results& results, const Flags& flags) {
  const std::vector<Axis>& axes = plan.matrix().axes();
  std::vector<Row> rows(1);
  for (const Axis& axis : axes) {
    if (axis.key != "seed") rows[0].push_back(axis.key);
  }
  const std::size_t labels = rows[0].size();
  rows[0].insert(rows[0].end(),
                 {"runs", "cost an item", "s.d.", "probing", "matches", "errors", ""});

  // Told apart by the whole values, since two tables may have one name.
  std::map<std::string, std::size_t> row_by_values;
  std::vector<std::set<std::size_t>> runs_of_row(1);
  for (const Plan::Cell& cell : plan.cells()) {
    Row row;
    std::string values;
    for (std::size_t a = 0; a < axes.size(); ++a) {
      if (axes[a].key == "seed") continue;
      const Node& value = axes[a].values[cell.at[a]];
      row.push_back(cell.passed_over[a] ? "-" : shown(value));
      values += (cell.passed_over[a] ? "" : value.to_inline()) + ",";
    }
    const auto [place, is_new] = row_by_values.try_emplace(values, rows.size());
    if (is_new) {
      rows.push_back(std::move(row));
      runs_of_row.emplace_back();
    }
    runs_of_row[place->second].insert(cell.run);
  }
  for (std::size_t r = 1; r < rows.size(); ++r) {
    for (std::string& entry : statistics(runs_of_row[r], results, flags))
      rows[r].push_back(std::move(entry));
    const Plan::Setup& setup = plan.setups()[plan.runs()[*runs_of_row[r].begin()].setup];
    if (std::string& remarks = rows[r].back(); setup.promised_recall)
      remarks += fmt::format("{}(may skip; promised {})", remarks.empty() ? "" : " ",
                             *setup.promised_recall);
  }
  return aligned(rows, labels);
}

}  // namespace riffle::host

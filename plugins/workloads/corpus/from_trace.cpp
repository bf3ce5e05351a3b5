#include <algorithm>
#include <filesystem>
#include <traces/blocks.hpp>

#include "documents.hpp"

namespace riffle::corpus {
namespace {

int find(const std::vector<std::string>& names, const std::string& name, const std::string& what,
         const Selection& selection, const char* parameter) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  std::string known;
  for (const std::string& other : names) known += (known.empty() ? "\"" : ", \"") + other + "\"";
  selection.source.refuse(0,
                          "the trace has no " + what + " \"" + name + "\"; " +
                              (known.empty() ? "record it again with one" : "name one of " + known),
                          parameter);
}

double cost_of(const trace::Chargeables& specs, const trace::OutcomeBlock& block, std::int64_t row,
               int index) {
  return std::isnan(specs.stated_costs[index]) ? block.cost(row, index) : specs.stated_costs[index];
}

}  // namespace

bool is_trace(const std::string& path) {
  return std::filesystem::is_regular_file(path) && H5Fis_hdf5(path.c_str()) > 0;
}

std::vector<Document> read_trace(const Selection& selection) {
  trace::TraceFile file(selection.source.path);
  if (file.text("/", "status") != "complete")
    selection.source.warn(0, "the recording is unfinished, so the corpus is its items so far");
  const trace::Chargeables filters(file, "filter");
  const trace::Chargeables features(file, "feature");
  const std::vector<std::string> columns = file.read_texts("/columns/name", file.rows("/columns"));
  const int text = find(columns, selection.text, "column", selection, "text");
  const int label = find(filters.names, selection.label, "filter", selection, "label");
  const int cost =
      selection.cost ? find(features.names, *selection.cost, "feature", selection, "cost") : kNone;
  const std::vector<int> needs =
      file.read_lists("/needs", "filter", filters.count(), "feature", features.count())[label];

  const trace::Rows rows{0, file.integer("/", "committed_items")};
  if (rows.count == 0) return {};
  const trace::OutcomeBlock outcomes(file, filters, rows);
  const trace::OutcomeBlock computed(file, features, rows);
  const trace::ValueBlock values(file, "feature", features.count(), rows);
  const trace::ValueBlock cells(file, "column", std::ssize(columns), rows);
  std::vector<Document> documents;
  for (std::int64_t row = 0; row < rows.count; ++row) {
    const Outcome outcome = outcomes.outcome(row, label);
    if (outcome != Outcome::True && outcome != Outcome::False) continue;
    double paid = cost_of(filters, outcomes, row, label);
    for (const int feature : needs) paid += cost_of(features, computed, row, feature);
    if (cost != kNone) paid = require_cost(values.value(row, cost), selection, 0);
    documents.push_back(
        {std::string(cells.value(row, text).text()), outcome == Outcome::True, paid});
  }
  warn_of_unlabelled(selection, rows.count - std::ssize(documents));
  return documents;
}

}  // namespace riffle::corpus

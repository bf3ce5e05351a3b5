#include <algorithm>
#include <set>
#include <tabular/reader.hpp>
#include <tabular/text.hpp>

#include "documents.hpp"

namespace riffle::corpus {
namespace {

bool means(const Value& label, const std::string& wanted) {
  if (label.number()) return label.number() == Value::of_text(wanted).number();
  return tabular::equal_ignoring_case(tabular::trim(label.text()), wanted);
}

}  // namespace

double require_cost(const Value& cell, const Selection& selection, std::int64_t line) {
  const double cost = cell.number().value_or(kUnknown);
  if (std::isfinite(cost) && cost >= 0) return cost;
  selection.source.refuse(
      line,
      "\"" + selection.cost.value_or("") +
          "\" is not a cost here; make every cost a finite number of at least 0",
      "cost");
}

void warn_of_unlabelled(const Selection& selection, std::int64_t rows) {
  if (rows > 0)
    selection.source.warn(0, "rows left out for lack of a label: " + std::to_string(rows));
}

std::vector<Document> read_table(const Selection& selection) {
  const auto reader = tabular::open_table(selection.source);
  const auto find = [&](const std::string& name, const char* parameter) {
    return tabular::find_column(selection.source, reader->columns(), name, parameter);
  };
  const int text = find(selection.text, "text");
  const int label = find(selection.label, "label");
  const int cost = selection.cost ? find(*selection.cost, "cost") : label;
  const std::set<int> read{text, label, cost};
  reader->select({read.begin(), read.end()});

  std::vector<Document> documents;
  std::int64_t unlabelled = 0;
  while (reader->next(tabular::kForever) == tabular::Read::Ready) {
    const Value cell = reader->cell(label);
    if (cell.missing()) {
      ++unlabelled;
      continue;
    }
    Document& document = documents.emplace_back();
    document.positive = std::ranges::any_of(
        selection.positive, [&](const auto& wanted) { return means(cell, wanted); });
    document.text = reader->cell(text).text();
    if (selection.cost) document.cost = require_cost(reader->cell(cost), selection, reader->line());
  }
  warn_of_unlabelled(selection, unlabelled);
  return documents;
}

}  // namespace riffle::corpus

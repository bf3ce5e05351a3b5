// Reads a whole corpus of labelled texts, from a table or from a trace.
#pragma once

#include <optional>
#include <riffle/value.hpp>
#include <string>
#include <tabular/source.hpp>
#include <vector>

namespace riffle::corpus {

struct Document {
  std::string text;
  bool positive = false;
  double cost = kUnknown;
  int tokens = 0;
};

struct Selection {
  tabular::Source source;
  std::string text = "text";
  std::string label = "label";
  std::vector<std::string> positive{"1", "true", "yes", "pos", "positive"};
  std::optional<std::string> cost;
};

/// Each leaves out the rows that have no label.
std::vector<Document> read_table(const Selection& selection);
std::vector<Document> read_trace(const Selection& selection);
bool is_trace(const std::string& path);

/// The cell as a cost, or a BadInput.
double require_cost(const Value& cell, const Selection& selection, std::int64_t line);
void warn_of_unlabelled(const Selection& selection, std::int64_t rows);

}  // namespace riffle::corpus

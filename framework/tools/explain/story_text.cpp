#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "explain/story.hpp"
#include "support/figure.hpp"

namespace riffle::host {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t kNamesInCell = 3;
constexpr std::size_t kNamesInSentence = 20;
constexpr std::size_t kFiltersOfWindow = 20;

/// A number, a name, or a dash for none. A name that could act on a terminal is quoted and escaped.
std::string shown(const Json& value) {
  if (value.is_null()) return "-";
  if (value.is_number())
    return value.is_number_float() ? figure(value.get<double>()) : value.dump();
  const auto& name = value.get_ref<const std::string&>();
  const std::string escaped = fmt::format("{:?}", name);
  return escaped.size() == name.size() + 2 ? name : escaped;
}

std::string listed(const Json& names, std::size_t most) {
  Cells first;
  for (std::size_t i = 0; i < std::min(most, names.size()); ++i) first.push_back(shown(names[i]));
  const std::size_t more = names.size() - first.size();
  return fmt::format("{}{}", fmt::join(first, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

/// In a terminal's columns, which fmt knows but tells only through its padding.
std::size_t width_of(const std::string& text) {
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

/// `sides` has a < or a > for each column.
std::string table(std::string_view sides, const std::vector<Cells>& rows) {
  std::vector<std::size_t> widths(sides.size());
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      text += "  " + (sides[i] == '<' ? row[i] + padding : padding + row[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string items_of(const Json& window) {
  return fmt::format("items {} to {}", shown(window["start"]),
                     window["stop"].get<std::int64_t>() - 1);
}

std::string opening(const Json& story) {
  std::string text = fmt::format("Item {} under {}, seed {}", shown(story["item"]),
                                 shown(story["strategy"]), shown(story["seed"]));
  if (story["status"] == "shed") text += ", was shed: it cost nothing, and has no answers";
  if (story["status"] == "answered") {
    const Json& matches = story["matches"];
    text += fmt::format(", cost {}.\nIt matched {} of {} queries", shown(story["cost"]),
                        matches.size(), shown(story["queries"]));
    if (!matches.empty()) text += ": " + listed(matches, kNamesInSentence);
    if (!story["errors"].empty())
      text += ". Ended in error: " + listed(story["errors"], kNamesInSentence);
    if (story.contains("unknown") && !story["unknown"].empty())
      text +=
          ". Skipped under the promise, so unknown: " + listed(story["unknown"], kNamesInSentence);
  }
  text += ".\n";
  if (const Json& window = story["window"]; !window.is_null()) {
    text += fmt::format("The {} cost {} on average, of which {} for probes, in {} evaluations.\n",
                        items_of(window), shown(window["cost"]), shown(window["probe_cost"]),
                        shown(window["evaluations"]));
  }
  if (const Json& window = story["deadline"]; !window.is_null()) {
    text += fmt::format(
        "Under overload, {} of the {} were answered in a time of {}, with {}.{}\n",
        shown(window["answered"]), items_of(window), shown(window["used"]),
        window["deadline"].is_null() ? "no deadline" : "a deadline of " + shown(window["deadline"]),
        window["turn"].is_null() ? "" : fmt::format(" This was number {}.", shown(window["turn"])));
  }
  return text;
}

Cells estimate_cells(const Json& entry) {
  return {shown(entry["selectivity"]), shown(entry["estimated_cost"]),
          entry["estimated_at"].is_null() ? "start" : shown(entry["estimated_at"])};
}

std::string effects(const Json& step) {
  Cells parts;
  for (const auto& [answer, queries] : step["settled"].items()) {
    if (!queries.empty())
      parts.push_back(fmt::format("{}: {}", answer, listed(queries, kNamesInCell)));
  }
  for (const auto& [feature, cost] : step["features"].items())
    parts.push_back(fmt::format("pays {} for the feature {}", shown(cost), shown(feature)));
  if (!step["guards"].empty()) parts.push_back("after " + listed(step["guards"], kNamesInCell));
  if (!step["blocked"].empty()) parts.push_back("blocks " + listed(step["blocked"], kNamesInCell));
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string evaluations(const Json& steps) {
  std::vector<Cells> rows{{"", "filter", "chosen by", "selectivity", "cost", "as of", "outcome",
                           "paid", "open", "queries settled"}};
  for (const Json& step : steps) {
    std::string by = step["plugin"].is_null() ? "calibration" : shown(step["plugin"]);
    if (step["purpose"] == "probe") by += " (probe)";
    const Cells estimate = estimate_cells(step);
    rows.push_back({step["in_proof"] == true ? "*" : "", shown(step["filter"]), by, estimate[0],
                    estimate[1], estimate[2], shown(step["outcome"]), shown(step["cost"]),
                    shown(step["open"]), effects(step)});
  }
  return "\nEvaluations, in order, with the estimates as last logged\n" + table("<<<>>><>><", rows);
}

std::string busiest_filters(const Json& window) {
  std::vector<const Json*> filters;
  for (const Json& filter : window["filters"]) filters.push_back(&filter);
  std::ranges::stable_sort(filters, std::greater(), [](const Json* filter) {
    return (*filter)["observations"].get<std::int64_t>();
  });
  std::vector<Cells> rows{{"filter", "selectivity", "cost", "as of", "outcomes", "true"}};
  for (std::size_t i = 0; i < std::min(filters.size(), kFiltersOfWindow); ++i) {
    const Json& filter = *filters[i];
    const Cells estimate = estimate_cells(filter);
    rows.push_back({shown(filter["filter"]), estimate[0], estimate[1], estimate[2],
                    shown(filter["observations"]), shown(filter["passes"])});
  }
  const std::size_t more = filters.size() + 1 - rows.size();
  return fmt::format("\nThe estimates as last logged, and the outcomes of the {}\n{}{}",
                     items_of(window), table("<>>>>>", rows),
                     more > 0 ? fmt::format("  and {} more, which --json lists\n", more) : "");
}

std::string decisions(const Json& made) {
  if (made.empty()) return "\nNo signal or other decision was logged at this item.\n";
  std::vector<Cells> rows{{"made by", "kind", "filter", "statistic", "threshold", "value"}};
  for (const Json& decision : made) {
    const std::string role = decision["shadow"] == true ? "shadow" : shown(decision["role"]);
    rows.push_back({fmt::format("{} ({})", shown(decision["plugin"]), role),
                    shown(decision["kind"]), shown(decision["filter"]),
                    shown(decision["statistic"]), shown(decision["threshold"]),
                    shown(decision["value"])});
  }
  return "\nSignals and decisions\n" + table("<<<>>>", rows);
}

std::string verdict(const Json& proof, double paid) {
  const bool bounded = proof["at_least"] != proof["cost"];
  std::string text = fmt::format("\nThe cheapest proof {} the outcomes seen (*) costs {}",
                                 bounded ? "found among" : "among", shown(proof["cost"]));
  if (!proof["filters"].empty()) text += ": " + listed(proof["filters"], kNamesInSentence);
  if (!proof["features"].empty())
    text += "; features: " + listed(proof["features"], kNamesInSentence);
  text += ".\n";
  if (bounded) {
    text += fmt::format("That is a bound, as the search reached its limit; none costs under {}.\n",
                        shown(proof["at_least"]));
  }
  const auto wasted = proof["wasted"].get<double>();
  if (wasted == 0) return text + (bounded ? "No waste was found.\n" : "Nothing was wasted.\n");
  Cells parts;
  for (const auto& [purpose, words] :
       {std::pair("answer", "picks"), {"probe", "probes"}, {"calibration", "calibration"}}) {
    if (const Json& cost = proof["wasted_by_purpose"][purpose]; cost != 0)
      parts.push_back(fmt::format("{} on {}", shown(cost), words));
  }
  return text + fmt::format("In hindsight, {}{} of {} was wasted ({:.0f}%): {}.\n",
                            bounded ? "at least " : "", figure(wasted), figure(paid),
                            100 * wasted / paid, fmt::join(parts, ", "));
}

}  // namespace

std::string story_text(const Json& story) {
  std::string text = opening(story);
  for (const Json& note : story["notes"]) text += printable(note.get<std::string>()) + '\n';
  if (!story["evaluations"].empty()) text += evaluations(story["evaluations"]);
  if (story["status"] == "not logged" && !story["window"].is_null())
    text += busiest_filters(story["window"]);
  text += decisions(story["decisions"]);
  if (!story["proof"].is_null()) text += verdict(story["proof"], story["cost"].get<double>());
  return text;
}

}  // namespace riffle::host

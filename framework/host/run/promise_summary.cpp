#include "run/promise_summary.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "support/figure.hpp"

namespace riffle::host {
namespace {

using Recalls = std::vector<RecallEstimate>;

constexpr std::size_t kMostEstimates = 12;
constexpr std::size_t kMostWarnedOf = 5;

/// Rounded down, so that it claims no more than was shown.
std::string at_least(double recall) {
  return fmt::format("{:.3f}", std::floor(1000 * recall + 1e-9) / 1000);
}

std::string with_interval(const RecallEstimate& own) {
  if (own.skips == 0) return "1, as nothing was skipped";
  if (std::isnan(own.recall)) return "unknown, as no match was found";
  if (std::isnan(own.low)) return fmt::format("about {:.3f}", own.recall);
  return fmt::format("about {:.3f} (95%: {} to {:.3f})", own.recall, at_least(own.low), own.high);
}

/// What exact answers would have cost is not known, so the stream's exact beginning stands in.
std::string saving(const Engine& engine) {
  const PromiseKeeper& keeper = *engine.keeper();
  const Spending& before = keeper.before_first_skip();
  const Spending& since = keeper.since_first_skip();
  if (since.items == 0) return "none, as nothing was skipped";
  if (engine.selects_queries()) return "unknown, as the queries differ from item to item";
  if (before.cost <= 0) return "unknown, as nothing was paid before the first skip";
  const double mean = (before.cost + since.cost) / static_cast<double>(before.items + since.items);
  return fmt::format("about {:.0f}%, if exact answers cost {} an item, as the first {} did",
                     100 * (1 - mean / before.mean()), figure(before.mean()), before.items);
}

std::string names_of(Recalls queries, bool RecallEstimate::* flag, const Problem& problem) {
  std::erase_if(queries, [&](const RecallEstimate& own) { return !(own.*flag); });
  std::vector<std::string> names;
  for (const RecallEstimate& own :
       std::span(queries).first(std::min(queries.size(), kMostWarnedOf)))
    names.push_back(fmt::format("\"{}\"", problem.queries[own.query].name));
  const std::size_t more = queries.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace

std::vector<std::pair<std::string, std::string>> promise_lines(const PreparedRun& run) {
  Recalls queries = run.recalls();
  if (queries.empty()) return {};
  const PromiseSettings& promise = *run.experiment().promise;
  const RecallEstimate all = queries.back();
  queries.pop_back();
  std::ranges::stable_sort(queries, {}, &RecallEstimate::low);
  const double guaranteed =
      promise.pooled ? all.guaranteed
                     : std::ranges::min(queries, {}, &RecallEstimate::guaranteed).guaranteed;
  const double share =
      static_cast<double>(all.skips) / static_cast<double>(std::max<std::int64_t>(all.answers, 1));

  std::vector<std::pair<std::string, std::string>> lines{
      {"skipped",
       fmt::format("{} of {} answers ({:.1f}%) are unknown", all.skips, all.answers, 100 * share)},
      {"skips saved", saving(run.engine())},
      {"guaranteed",
       fmt::format("a recall of {} for {}, with confidence {} ({} was promised)",
                   at_least(guaranteed), promise.pooled ? "all matches together" : "each query",
                   promise.confidence, promise.recall)},
      {"recall", with_interval(all)}};
  if (queries.size() > 1 && all.skips > 0) {
    const std::size_t shown = std::min(queries.size(), kMostEstimates);
    for (const RecallEstimate& own : std::span(queries).first(shown)) {
      lines.emplace_back(
          "", fmt::format("\"{}\": {}", run.problem().queries[own.query].name, with_interval(own)));
    }
    if (shown < queries.size()) {
      lines.emplace_back("", fmt::format("and {} more with a higher lower end; the log has all",
                                         queries.size() - shown));
    }
  }
  if (const auto names = names_of(queries, &RecallEstimate::starved, run.problem());
      !names.empty()) {
    lines.emplace_back("warning",
                       names + R"( may be starved; scope = "each" protects every query)");
  }
  if (const auto names = names_of(queries, &RecallEstimate::too_rare, run.problem());
      !names.empty()) {
    lines.emplace_back(
        "warning",
        fmt::format("too rare to be skipped, so answered exactly: {}; skips begin after about "
                    "{:.0f} matches",
                    names, RecallAccount(promise).matches_needed()));
  }
  return lines;
}

}  // namespace riffle::host

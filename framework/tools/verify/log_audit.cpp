#include "verify/log_audit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "experiment/toml_reader.hpp"
#include "run/stored_log.hpp"
#include "store/column_reader.hpp"
#include "support/limits.hpp"
#include "verify/call_audit.hpp"
#include "verify/promise_audit.hpp"
#include "verify/window_audit.hpp"

namespace riffle::host {
namespace {

using Integers = ColumnReader<std::int64_t>;
using Reals = ColumnReader<double>;

bool has(hid_t log, const char* table) { return h5::check(H5Lexists(log, table, H5P_DEFAULT)) > 0; }

template <class... Columns>
void require_whole(const Columns&... columns) {
  const auto require = [](const auto& column) {
    if (!column.is_whole())
      throw std::runtime_error(column.path() + " lacks rows that were committed");
  };
  (require(columns), ...);
}

/// /matches, /query_errors or /applicable, whose rows follow the items.
class QueryRows {
 public:
  QueryRows(hid_t log, const std::string& table)
      : item_(log, table, "item"), query_(log, table, "query") {}

  std::vector<std::int64_t> take(std::int64_t item) {
    std::vector<std::int64_t> queries;
    while (!item_.done() && item_.peek() <= item) {
      if (item_.peek() < item || std::ssize(queries) > limits::kQueries) stray();
      item_.take();
      queries.push_back(query_.take());
    }
    std::ranges::sort(queries);
    return queries;
  }

  void finish() {
    if (!item_.done()) stray();
    require_whole(item_, query_);
  }

 private:
  void stray() {
    throw Discrepancy(item_.peek(), item_.path() + " has a row for it that is out of place");
  }

  Integers item_;
  Integers query_;
};

/// /evaluations, by item. A shedder's order runs at most one window ahead of the arrivals.
class EvaluationRows {
 public:
  explicit EvaluationRows(hid_t log)
      : item_(log, kTable, "item"),
        filter_(log, kTable, "filter"),
        outcome_(log, kTable, "outcome"),
        cost_(log, kTable, "cost"),
        purpose_(log, kTable, "purpose"),
        plugin_(log, kTable, "plugin") {}

  /// Items from `horizon` on were made after this one.
  std::vector<LoggedEvaluation> take(std::int64_t item, std::int64_t horizon) {
    while (!item_.done() && item_.peek() < horizon) {
      if (item_.peek() < item) stray();
      std::vector<LoggedEvaluation>& made = ahead_[item_.peek()];
      if (std::ssize(made) > limits::kFilters) stray();
      item_.take();
      made.push_back(
          {filter_.take(), outcome_.take(), cost_.take(), purpose_.take(), plugin_.take()});
    }
    auto found = ahead_.extract(item);
    return found ? std::move(found.mapped()) : std::vector<LoggedEvaluation>();
  }

  void finish() {
    if (!item_.done()) stray();
    require_whole(item_, filter_, outcome_, cost_, purpose_, plugin_);
  }

 private:
  static constexpr const char* kTable = "/evaluations";

  void stray() { throw Discrepancy(item_.peek(), "it has an evaluation that is out of place"); }

  Integers item_;
  Integers filter_;
  Integers outcome_;
  Reals cost_;
  Integers purpose_;
  Integers plugin_;
  std::map<std::int64_t, std::vector<LoggedEvaluation>> ahead_;
};

void compare(std::int64_t item, const char* what, const std::vector<std::int64_t>& logged,
             const std::vector<std::int64_t>& derived) {
  if (logged == derived) return;
  throw Discrepancy(
      item, fmt::format("the log gives its {} as queries {}, but its evaluations give {}", what,
                        logged, derived));
}

bool has_oracle(hid_t log) {
  for (Integers oracles(log, "/plugins", "oracle"); !oracles.done();) {
    if (oracles.take() != 0) return true;
  }
  return false;
}

void verify_items(hid_t log, const Node& config, std::int64_t items, WindowAudit& windows,
                  CallAudit& calls) {
  ItemAudit audit(log);
  calls.inform(audit);
  Reals costs(log, "/items", "cost");
  Integers statuses(log, "/items", "status");
  EvaluationRows evaluations(log);
  QueryRows matches(log, "/matches");
  QueryRows errors(log, "/query_errors");
  std::optional<QueryRows> applicable;
  if (has(log, "/applicable")) applicable.emplace(log, "/applicable");
  std::optional<Integers> deadline_stops;
  if (has(log, "/deadlines")) deadline_stops.emplace(log, "/deadlines", "stop");
  std::optional<PromiseAudit> promise;
  if (const Node* section = config.find("promise")) promise.emplace(log, *section);

  for (std::int64_t item = 0, horizon = 0; item < items; ++item) {
    if (costs.done() || statuses.done())
      throw Discrepancy(item, "it was committed, but /items has no row for it");
    while (horizon <= item)
      horizon = deadline_stops && !deadline_stops->done() ? deadline_stops->take() : item + 1;
    const std::vector<LoggedEvaluation> made = evaluations.take(item, horizon);
    auto applied = applicable ? std::optional(applicable->take(item)) : std::nullopt;
    if (applied) applied->erase(std::unique(applied->begin(), applied->end()), applied->end());
    if (promise) applied = promise->answered(item, std::move(applied));

    const std::int64_t status = statuses.take();
    if (status != 0 && (status != 1 || !deadline_stops || !made.empty())) {
      throw Discrepancy(item,
                        "it is not marked as answered, though it was evaluated or had no deadline");
    }
    const DerivedItem derived = status == 0 ? audit.derive(item, made, applied) : DerivedItem();
    compare(item, "matches", matches.take(item), derived.matches);
    compare(item, "errors", errors.take(item), derived.errors);
    if (const double cost = costs.take(); !costs_agree(cost, derived.cost)) {
      throw Discrepancy(
          item, fmt::format("its cost is logged as {}, but its evaluations add up to {}", cost,
                            derived.cost));
    }
    windows.add(item, made, derived);
    calls.add(made);
  }
  if (!costs.done()) throw Discrepancy(items, "/items has a row for it, but it was not committed");
  evaluations.finish();
  matches.finish();
  errors.finish();
  if (applicable) applicable->finish();
  if (promise) promise->finish();
  calls.finish(audit, h5::text_attribute(log, "status") == "complete" && !has_oracle(log));
}

}  // namespace

std::string verify_log(const std::filesystem::path& path) {
  const h5::Handle log = open_log(path);
  // A later commit would change the file under the reader.
  if (h5::text_attribute(log, "status") == "running") {
    throw InputError(path.string() +
                     " is not closed; wait for its run to end or, if that was killed, use `riffle "
                     "recover` first");
  }
  try {
    const std::string status = h5::text_attribute(log, "status").value_or("without a status");
    const std::int64_t items = h5::integer_attribute(log, "committed_items").value_or(0);
    const Node config =
        parse_toml(h5::text_attribute(log, "config").value_or(""), {"its config", "."});
    const bool full = config.find("log") == nullptr || config.find("log")->text != "windows";
    require_whole(Integers(log, "/decisions", "item"));
    WindowAudit windows(log);
    CallAudit calls(log);
    if (full) verify_items(log, config, items, windows, calls);
    const std::int64_t covered = windows.finish();
    if (covered > items || (covered < items && (status == "complete" || !full))) {
      throw Discrepancy(covered,
                        fmt::format("the windows end here, but {} items were committed", items));
    }
    return fmt::format(
        "{} {} items{}{}",
        full ? "the answers, evaluations and costs agree for all"
             : "the answers cannot be checked, since it was run with log = "
               "\"windows\"; the costs add up for all",
        items, full && config.find("promise") != nullptr ? ", and the promise bore every skip" : "",
        status == "complete" ? "" : " (the run is " + status + ", not complete)");
  } catch (const std::runtime_error& fault) {
    throw std::runtime_error(path.string() + ": " + fault.what());
  }
}

}  // namespace riffle::host

#include "explain/logged_item.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/limits.hpp"

namespace riffle::host {
namespace {

constexpr std::int64_t kBlockRows = 1 << 16;
constexpr double kNotLogged = std::numeric_limits<double>::quiet_NaN();

Stretch block_at(std::int64_t start, Stretch rows) {
  return {start, std::min(start + kBlockRows, rows.stop)};
}

Stretch at_most(const StoredTable& table, std::int64_t most, const char* what) {
  if (table.rows().size() > most)
    throw std::runtime_error(fmt::format("it has more than {} {}", most, what));
  return table.rows();
}

template <class Spec>
std::vector<Spec> read_chargeables(const StoredTable& table) {
  const Stretch rows = at_most(table, limits::kFilters, "filters or features");
  const std::vector<std::string> names = table.texts("name", rows);
  const std::vector<double> costs = table.reals("cost", rows);
  std::vector<Spec> specs(rows.size());
  for (std::size_t row = 0; row < specs.size(); ++row) {
    specs[row].name = names[row];
    if (!std::isnan(costs[row])) specs[row].stated_cost = costs[row];
  }
  return specs;
}

/// Adds each row's `member` to the `list` of its `owner`.
template <class Spec>
void read_members(const StoredTable& table, const char* owner, std::vector<Spec>& owners,
                  const char* member, std::int64_t members,
                  std::vector<std::int32_t> Spec::* list) {
  const Stretch rows = at_most(table, limits::kEdges, "edges, guards or needs");
  const std::vector<std::int32_t> firsts = table.indices(owner, rows, std::ssize(owners));
  const std::vector<std::int32_t> seconds = table.indices(member, rows, members);
  for (std::int64_t row = 0; row < rows.size(); ++row)
    (owners[firsts[row]].*list).push_back(seconds[row]);
}

Problem read_problem(hid_t log) {
  Problem problem;
  problem.filters = read_chargeables<Filter>({log, "/filters"});
  problem.features = read_chargeables<Chargeable>({log, "/features"});
  const StoredTable queries(log, "/queries");
  for (std::string& name : queries.texts("name", at_most(queries, limits::kQueries, "queries")))
    problem.queries.push_back({std::move(name), {}});
  if (StoredTable::exists(log, "/queries/formula")) {
    for (int query = 0; std::string& text : queries.texts("formula", queries.rows()))
      problem.queries[query++].formula = std::move(text);
  }
  const int filters = problem.filter_count();
  if (filters == 0) throw std::runtime_error("it has no filter");
  read_members({log, "/edges"}, "query", problem.queries, "filter", filters, &Query::filters);
  read_members({log, "/guards"}, "filter", problem.filters, "guard", filters, &Filter::guards);
  read_members({log, "/needs"}, "filter", problem.filters, "feature", std::ssize(problem.features),
               &Filter::features);
  problem.link();
  return problem;
}

class ItemReader {
 public:
  ItemReader(hid_t log, LoggedItem& item)
      : log_(log), item_(item), peers_{item.index, item.index + 1} {}

  void read() {
    item_.problem = read_problem(log_);
    read_plugins();
    read_window();
    if (StoredTable::exists(log_, "/deadlines")) read_deadline();
    item_.full = StoredTable::exists(log_, "/evaluations");
    if (item_.full) read_steps();
    read_decisions(read_estimates());
  }

 private:
  int filters() const { return item_.problem.filter_count(); }

  /// Of a table of windows.
  std::optional<std::int64_t> row_of_item(const StoredTable& table) const {
    const std::int64_t row = table.find("stop", {0, item_.index + 1}).stop;
    if (row == table.rows().stop || table.integer("start", row) > item_.index) return std::nullopt;
    return row;
  }

  void read_plugins() {
    const StoredTable table(log_, "/plugins");
    const std::vector<std::string> labels = table.texts("label", table.rows());
    const std::vector<std::string> roles = table.texts("role", table.rows());
    const std::vector<std::int64_t> shadows = table.integers("shadow", table.rows());
    for (std::int64_t row = 0; row < table.rows().stop; ++row)
      item_.plugins.push_back({labels[row], roles[row], shadows[row] != 0});
  }

  void read_window() {
    const StoredTable table(log_, "/windows");
    const std::optional<std::int64_t> row = row_of_item(table);
    if (!row) return;
    item_.window = {{table.integer("start", *row), table.integer("stop", *row)},
                    table.real("cost", *row),
                    table.real("probe_cost", *row),
                    table.real("calibration_cost", *row),
                    table.integer("evaluations", *row),
                    table.integers("observations", {*row, *row + 1}),
                    table.integers("passes", {*row, *row + 1})};
  }

  void read_deadline() {
    const StoredTable table(log_, "/deadlines");
    const std::optional<std::int64_t> row = row_of_item(table);
    if (!row) return;
    peers_ = {table.integer("start", *row), table.integer("stop", *row)};
    item_.deadline = {peers_, table.real("deadline", *row), table.real("used", *row),
                      table.integer("answered", *row)};
  }

  /// Among the peers' rows the item's own lie together, wherever its turn came.
  Stretch find_steps(const StoredTable& table) {
    const Stretch rows = table.find("item", peers_);
    for (std::int64_t start = rows.start; start < rows.stop; start += kBlockRows) {
      std::int64_t row = start;
      for (const std::int64_t other : table.integers("item", block_at(start, rows))) {
        if (other == item_.index) {
          const auto next = table.integers("item", {row, std::min(row + filters(), rows.stop)});
          return {row, row + std::ranges::count(next, item_.index)};
        }
        if (earlier_.empty() || earlier_.back() != other) earlier_.push_back(other);
        ++row;
      }
    }
    return {};
  }

  void read_steps() {
    item_.shed = StoredTable(log_, "/items").integer("status", item_.index) != 0;
    if (item_.shed) return;
    const StoredTable table(log_, "/evaluations");
    const Stretch rows = find_steps(table);
    std::ranges::sort(earlier_);
    if (item_.deadline) item_.deadline->turn = std::ssize(earlier_);
    const auto filter = table.indices("filter", rows, filters());
    const auto plugin = table.indices("plugin", rows, std::ssize(item_.plugins), RIFFLE_NONE);
    const auto outcome = table.indices("outcome", rows, RIFFLE_ERROR + 1);
    const auto purpose = table.indices("purpose", rows, RIFFLE_FOR_CALIBRATION + 1);
    const auto cost = table.reals("cost", rows);
    for (std::int64_t row = 0; row < rows.size(); ++row) {
      item_.steps.push_back({filter[row], plugin[row], static_cast<std::uint8_t>(outcome[row]),
                             static_cast<std::uint8_t>(purpose[row]), cost[row]});
    }
    item_.applicable = queries_in("/applicable");
    item_.unknown = queries_in("/skips");
  }

  std::optional<std::vector<std::int32_t>> queries_in(const char* path) const {
    if (!StoredTable::exists(log_, path)) return std::nullopt;
    const StoredTable table(log_, path);
    return table.indices("query", table.find("item", {item_.index, item_.index + 1}),
                         item_.problem.query_count());
  }

  /// From the last window that closed before any peer's turn. Returns the item after that window.
  std::int64_t read_estimates() {
    const StoredTable windows(log_, "/windows");
    const std::int64_t closed = windows.find("stop", {0, peers_.start + 1}).stop;
    const std::int64_t stop = closed > 0 ? windows.integer("stop", closed - 1) : 0;
    const Stretch row{std::max<std::int64_t>(closed - 1, 0), closed};
    const std::vector<double> selectivity =
        closed > 0 ? windows.reals("selectivity", row)
                   : StoredTable(log_, "/filters").reals("selectivity", {0, filters()});
    const std::vector<double> cost = windows.reals("filter_cost", row);
    for (int filter = 0; filter < filters(); ++filter) {
      const double stated = item_.problem.filters[filter].stated_cost.value_or(kNotLogged);
      item_.estimates.push_back(
          {selectivity.at(filter), closed > 0 ? cost.at(filter) : stated, stop - 1});
    }
    return stop;
  }

  /// Keeps the item's own, and brings the estimates up to date with those made since `since`.
  void read_decisions(std::int64_t since) {
    const StoredTable table(log_, "/decisions");
    const Stretch rows = table.find("item", {since, peers_.stop});
    for (std::int64_t start = rows.start; start < rows.stop; start += kBlockRows) {
      const Stretch block = block_at(start, rows);
      const auto items = table.integers("item", block);
      const auto plugin = table.indices("plugin", block, std::ssize(item_.plugins));
      const auto kind = table.texts("kind", block);
      const auto filter = table.indices("filter", block, filters(), RIFFLE_NONE);
      const auto value = table.reals("value", block);
      for (std::int64_t row = 0; row < block.size(); ++row) {
        if (items[row] == item_.index) {
          item_.decisions.push_back({plugin[row], kind[row], filter[row],
                                     table.real("statistic", start + row),
                                     table.real("threshold", start + row), value[row]});
        } else if (items[row] < peers_.start || std::ranges::binary_search(earlier_, items[row])) {
          revise(items[row], item_.plugins[plugin[row]], kind[row], filter[row], value[row]);
        }
      }
    }
  }

  void revise(std::int64_t when, const LoggedPlugin& by, const std::string& kind, int filter,
              double value) {
    if (filter == RIFFLE_NONE || by.role != "updater") return;
    if (kind != "selectivity" && kind != "cost") return;
    LoggedEstimate& estimate = item_.estimates[filter];
    (kind == "cost" ? estimate.cost : estimate.selectivity) = value;
    estimate.after = when;
  }

  hid_t log_;
  LoggedItem& item_;
  Stretch peers_;  ///< the items among which a shedder chose the order; else the item alone
  std::vector<std::int64_t> earlier_;  ///< the peers that were answered before it
};

}  // namespace

LoggedItem read_item(hid_t log, std::int64_t index) {
  LoggedItem item;
  item.index = index;
  item.strategy = h5::text_attribute(log, "strategy").value_or("");
  item.seed = h5::integer_attribute(log, "seed").value_or(0);
  item.run_status = h5::text_attribute(log, "status").value_or("");
  const std::int64_t items = h5::integer_attribute(log, "committed_items").value_or(0);
  if (index < 0 || index >= items) {
    throw InputError(fmt::format(
        "there is no item {}; the log holds {}{}", index,
        items > 0 ? fmt::format("the items 0 to {}", items - 1) : "none",
        item.run_status == "complete"
            ? ""
            : fmt::format(", since its run did not complete (its status is {})", item.run_status)));
  }
  ItemReader(log, item).read();
  return item;
}

}  // namespace riffle::host

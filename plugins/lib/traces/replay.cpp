#include "replay.hpp"

#include <algorithm>
#include <cmath>

namespace riffle::trace {
namespace {

constexpr std::int64_t kMaxQueries = 1'000'000;
constexpr std::int64_t kMaxColumns = 100'000;

Result recorded_error() { return Result::error("it was an error when it was recorded"); }

}  // namespace

Replay::Replay(const std::string& path, bool partial)
    : file_(path),
      filters_(file_, "filter"),
      features_(file_, "feature"),
      items_(file_.integer("/", "committed_items")) {
  const std::string status = file_.text("/", "status");
  const std::int64_t rows = file_.rows(filters_.outcome_table).count;
  if (items_ < 0 || items_ > rows || (status == "complete" && items_ != rows))
    file_.damaged("committed_items does not match its tables");
  if (status != "complete" && !partial) {
    file_.refuse("is unfinished (its status is \"" + status + "\", after " +
                 std::to_string(items_) +
                 " items); run the same `riffle record` again to finish it, or set partial = "
                 "true to replay those items");
  }
  // A trace that lacks its last rows is refused now, not at the end of a long run.
  if (items_ > 0) OutcomeBlock(file_, filters_, {items_ - 1, 1});
  if (file_.has("/applicable")) selected_queries_ = file_.rows("/queries", kMaxQueries).count;
  read_columns();
}

void Replay::read_columns() {
  const Rows rows = file_.rows("/columns", kMaxColumns);
  const std::vector<std::string> names = file_.read_texts("/columns/name", rows);
  const auto types = file_.read<std::uint8_t>("/columns/type", rows);
  for (std::int64_t column = 0; column < rows.count; ++column) {
    if (types[column] < RIFFLE_INTEGER || types[column] > RIFFLE_BYTES)
      file_.damaged("/columns has an unknown type");
    columns_.push_back({names[column], static_cast<Value::Type>(types[column])});
  }
}

void Replay::describe(const Setup& setup, std::span<const double> told) {
  for (int feature = 0; feature < features_.count(); ++feature)
    setup.add_feature(features_.names[feature], features_.stated_costs[feature]);
  add_filters(setup, told);
  add_queries(setup);
  setup.columns(columns_);
}

void Replay::add_filters(const Setup& setup, std::span<const double> told) {
  const std::int64_t count = filters_.count();
  const auto guards = file_.read_lists("/guards", "filter", count, "guard", count);
  const auto needs = file_.read_lists("/needs", "filter", count, "feature", features_.count());
  const auto selectivities = file_.read<double>("/filters/selectivity", {0, count});
  const auto sources = file_.read<std::uint8_t>("/filters/selectivity_source", {0, count});
  for (int filter = 0; filter < count; ++filter) {
    double selectivity = selectivities[filter];
    if (std::isnan(selectivity) || selectivity < 0 || selectivity > 1)
      file_.damaged("/filters has a selectivity out of range");
    const bool firm = sources[filter] == RIFFLE_FROM_EXPERIMENT;
    if (sources[filter] == RIFFLE_FROM_DEFAULT) selectivity = kUnknown;
    setup.add_filter({.name = filters_.names[filter],
                      .cost = filters_.stated_costs[filter],
                      .selectivity = firm || told.empty() ? selectivity : told[filter],
                      .guards = guards[filter],
                      .features = needs[filter],
                      .selectivity_is_firm = firm});
  }
}

void Replay::add_queries(const Setup& setup) {
  const Rows rows = file_.rows("/queries", kMaxQueries);
  const std::vector<std::string> names = file_.read_texts("/queries/name", rows);
  if (selected_queries_ > 0) setup.selects_queries();
  if (file_.has("/queries/formula")) {
    const std::vector<std::string> formulas = file_.read_texts("/queries/formula", rows);
    const auto from = file_.read<std::int64_t>("/queries/from", rows);
    const auto until = file_.read<std::int64_t>("/queries/until", rows);
    for (int query = 0; query < rows.count; ++query)
      setup.add_formula(names[query], formulas[query], from[query],
                        until[query] < 0 ? INT64_MAX : until[query]);
    return;
  }
  const auto members = file_.read_lists("/edges", "query", rows.count, "filter", filters_.count());
  for (int query = 0; query < rows.count; ++query) {
    if (members[query].empty()) file_.damaged("a query has no filter in /edges");
    setup.add_query(names[query], members[query]);
  }
}

Stretch Replay::read(Rows rows) {
  const std::int64_t columns = std::ssize(columns_);
  // At most a cost, a true selectivity and an outcome for a filter, and six numbers for a value.
  const std::int64_t row_bytes =
      1 + 17 * filters_.count() + 5 * selected_queries_ + 48 * (features_.count() + columns);
  rows.count = std::min(rows.count, std::clamp<std::int64_t>(kBatchBytes / row_bytes, 1, 4096));
  rows = ValueBlock::fitting(file_, "feature", features_.count(), rows);
  rows = ValueBlock::fitting(file_, "column", columns, rows);
  return {rows,
          OutcomeBlock(file_, filters_, rows),
          OutcomeBlock(file_, features_, rows),
          ValueBlock(file_, "feature", features_.count(), rows),
          ValueBlock(file_, "column", columns, rows),
          selected_queries_ > 0
              ? file_.read<std::uint8_t>("/applicable/applies", rows, selected_queries_)
              : std::vector<std::uint8_t>()};
}

Batch Replay::batch(std::span<const Row> rows) const {
  Batch batch(std::ssize(rows));
  for (int column = 0; column < std::ssize(columns_); ++column) {
    ColumnBuilder builder(columns_[column].type);
    for (const auto& [stretch, place] : rows)
      builder.add_value(stretch->cells.value(place, column), stretch->cells.exact(place, column));
    batch.add_column(std::move(builder));
  }
  if (selected_queries_ == 0) return batch;
  std::vector<int> queries;
  for (const auto& [stretch, place] : rows) {
    queries.clear();
    for (int query = 0; query < selected_queries_; ++query) {
      if (stretch->applies[place * selected_queries_ + query] != 0) queries.push_back(query);
    }
    batch.add_applicable(queries);
  }
  return batch;
}

std::int64_t Replay::batch_bytes(Row row) const {
  const ValueBlock& cells = row.stretch->cells;
  std::int64_t bytes = 4 * selected_queries_;
  for (int column = 0; column < std::ssize(columns_); ++column) {
    bytes += 16 + std::ssize(cells.value(row.place, column).text()) +
             std::ssize(cells.exact(row.place, column).packed());
  }
  return bytes;
}

Result Replay::evaluate(int filter, Row row) const {
  const Outcome outcome = row.outcome(filter);
  if (outcome == Outcome::Blocked)
    file_.damaged("\"" + filters_.names[filter] + "\" is blocked though its guards are true");
  return (outcome == Outcome::Error ? recorded_error() : Result(outcome))
      .costing(row.stretch->filters.cost(row.place, filter));
}

Result Replay::compute(int feature, Row row) {
  const auto& [stretch, place] = row;
  const double cost = stretch->features.cost(place, feature);
  switch (stretch->features.outcome(place, feature)) {
    case Outcome::Error: return recorded_error().costing(cost);
    case Outcome::Blocked:
      return Result::error(
                 "the trace has no value, since a guard blocked every filter that tested it; "
                 "give the new filter the same \"after\"")
          .costing(cost);
    default:
      return Result(stretch->feature_values.value(place, feature),
                    stretch->feature_values.exact(place, feature))
          .costing(cost);
  }
}

}  // namespace riffle::trace

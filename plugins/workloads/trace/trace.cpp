// Replays what `riffle record` stored: the same filters, features and queries give the same
// outcomes at the same costs, and nothing is computed again. docs/traces.md has the format.
#include <algorithm>
#include <cmath>
#include <optional>
#include <riffle/workload.hpp>
#include <traces/blocks.hpp>

#include "truth.hpp"

namespace riffle::trace {
namespace {

constexpr std::int64_t kMaxQueries = 1'000'000;
constexpr std::int64_t kMaxColumns = 100'000;

struct Stretch {
  OutcomeBlock filters;
  OutcomeBlock features;
  ValueBlock feature_values;
  std::vector<double> true_selectivities;
};

class Trace : public Workload {
  void declare(Declaration& plugin) override {
    plugin.summary = "Replays the outcomes, features and costs that `riffle record` stored";
    plugin.param("path", path_, "The trace").path().required();
    plugin.param("partial", partial_, "Whether to accept a recording that was not finished");
  }

  void open(Setup& setup) override {
    file_.emplace(path_);
    filters_ = Chargeables(*file_, "filter");
    features_ = Chargeables(*file_, "feature");
    count_items(setup);
    for (int feature = 0; feature < features_.count(); ++feature)
      setup.add_feature(features_.names[feature], features_.stated_costs[feature]);
    add_filters(setup);
    add_queries(setup);
    add_columns(setup);
    truth_tables_.emplace(*file_, setup);
    if (file_->has(TrueSelectivities::kTable)) {
      true_selectivities_.emplace(*file_, filters_.count());
      setup.knows_truth();
    }
    if (file_->has("/window_ends")) {
      window_ends_.emplace(*file_, "/window_ends", std::vector<std::string>{"warmup"});
      setup.ends_windows();
    }
  }

  void count_items(const Setup& setup) {
    items_ = file_->integer("/", "committed_items");
    const std::string status = file_->text("/", "status");
    const std::int64_t rows = file_->rows(filters_.outcome_table).count;
    if (items_ < 0 || items_ > rows || (status == "complete" && items_ != rows))
      file_->damaged("committed_items does not match its tables");
    if (status != "complete" && !partial_) {
      file_->refuse("is unfinished (its status is \"" + status + "\", after " +
                    std::to_string(items_) +
                    " items); run the same `riffle record` again to finish it, or set partial = "
                    "true to replay those items");
    }
    // A trace that lacks its last rows is refused now, not at the end of a long run.
    if (items_ > 0) OutcomeBlock(*file_, filters_, {items_ - 1, 1});
    setup.length(items_);
  }

  void add_filters(const Setup& setup) {
    const std::int64_t count = filters_.count();
    const auto guards = file_->read_lists("/guards", "filter", count, "guard", count);
    const auto needs = file_->read_lists("/needs", "filter", count, "feature", features_.count());
    const auto selectivities = file_->read<double>("/filters/selectivity", {0, count});
    const auto sources = file_->read<std::uint8_t>("/filters/selectivity_source", {0, count});
    for (int filter = 0; filter < count; ++filter) {
      if (std::isnan(selectivities[filter]) || selectivities[filter] < 0 ||
          selectivities[filter] > 1)
        file_->damaged("/filters has a selectivity out of range");
      setup.add_filter(
          {.name = filters_.names[filter],
           .cost = filters_.stated_costs[filter],
           .selectivity = sources[filter] == RIFFLE_FROM_DEFAULT ? kUnknown : selectivities[filter],
           .guards = guards[filter],
           .features = needs[filter],
           .selectivity_is_firm = sources[filter] == RIFFLE_FROM_EXPERIMENT});
    }
  }

  void add_queries(const Setup& setup) {
    const Rows rows = file_->rows("/queries", kMaxQueries);
    const std::vector<std::string> names = file_->read_texts("/queries/name", rows);
    const auto members =
        file_->read_lists("/edges", "query", rows.count, "filter", filters_.count());
    for (int query = 0; query < rows.count; ++query) {
      if (members[query].empty()) file_->damaged("a query has no filter in /edges");
      setup.add_query(names[query], members[query]);
    }
    if (!file_->has("/applicable")) return;
    selected_queries_ = rows.count;
    setup.selects_queries();
  }

  void add_columns(const Setup& setup) {
    const Rows rows = file_->rows("/columns", kMaxColumns);
    const std::vector<std::string> names = file_->read_texts("/columns/name", rows);
    const auto types = file_->read<std::uint8_t>("/columns/type", rows);
    for (std::int64_t column = 0; column < rows.count; ++column) {
      if (types[column] < RIFFLE_INTEGER || types[column] > RIFFLE_BYTES)
        file_->damaged("/columns has an unknown type");
      columns_.push_back({names[column], static_cast<Value::Type>(types[column])});
    }
    setup.columns(columns_);
  }

  Batch next(Context& /*context*/) override {
    if (window_ends_ && window_ends_->take_before(next_item_ + 1))
      return window_ends_->values()[0] != 0 ? Batch::end_of_warmup() : Batch::end_of_window();
    if (next_item_ == items_) return Batch::end();
    const Rows rows = next_rows();
    next_item_ = rows.stop();
    truth_tables_->log_before(rows.stop());

    Batch batch(rows.count);
    batch.attach(std::make_shared<Stretch>(
        Stretch{OutcomeBlock(*file_, filters_, rows), OutcomeBlock(*file_, features_, rows),
                ValueBlock(*file_, "feature", features_.count(), rows),
                true_selectivities_ ? true_selectivities_->of(rows) : std::vector<double>()}));
    add_cells(batch, rows);
    if (selected_queries_ > 0) add_applicable(batch, rows);
    return batch;
  }

  Rows next_rows() {
    // At most a cost, a true selectivity and an outcome for a filter, and six numbers for a value.
    const std::int64_t row_bytes = 1 + 17 * filters_.count() + 5 * selected_queries_ +
                                   48 * (features_.count() + std::ssize(columns_));
    const std::int64_t most = std::clamp<std::int64_t>(kBatchBytes / row_bytes, 1, 4096);
    const std::int64_t stop = std::min(items_, window_ends_ ? window_ends_->next_item() : items_);
    Rows rows{next_item_, std::min(most, stop - next_item_)};
    rows = ValueBlock::fitting(*file_, "feature", features_.count(), rows);
    return ValueBlock::fitting(*file_, "column", std::ssize(columns_), rows);
  }

  void add_cells(Batch& batch, Rows rows) {
    const ValueBlock cells(*file_, "column", std::ssize(columns_), rows);
    for (int column = 0; column < std::ssize(columns_); ++column) {
      ColumnBuilder builder(columns_[column].type);
      for (std::int64_t row = 0; row < rows.count; ++row)
        builder.add_value(cells.value(row, column), cells.exact(row, column));
      batch.add_column(std::move(builder));
    }
  }

  void add_applicable(Batch& batch, Rows rows) {
    const auto applies = file_->read<std::uint8_t>("/applicable/applies", rows, selected_queries_);
    std::vector<int> queries;
    for (std::int64_t row = 0; row < rows.count; ++row) {
      queries.clear();
      for (int query = 0; query < selected_queries_; ++query) {
        if (applies[row * selected_queries_ + query] != 0) queries.push_back(query);
      }
      batch.add_applicable(queries);
    }
  }

  Result evaluate(int filter, const Item& item) override {
    const OutcomeBlock& block = item.attachment<Stretch>().filters;
    const Outcome outcome = block.outcome(item.row(), filter);
    if (outcome == Outcome::Blocked)
      file_->damaged("\"" + filters_.names[filter] + "\" is blocked though its guards are true");
    return (outcome == Outcome::Error ? recorded_error() : Result(outcome))
        .costing(block.cost(item.row(), filter));
  }

  Result compute(int feature, const Item& item) override {
    const Stretch& stretch = item.attachment<Stretch>();
    const double cost = stretch.features.cost(item.row(), feature);
    switch (stretch.features.outcome(item.row(), feature)) {
      case Outcome::Error: return recorded_error().costing(cost);
      case Outcome::Blocked:
        return Result::error(
                   "the trace has no value, since a guard blocked every filter that tested it; "
                   "give the new filter the same \"after\"")
            .costing(cost);
      default:
        return Result(stretch.feature_values.value(item.row(), feature),
                      stretch.feature_values.exact(item.row(), feature))
            .costing(cost);
    }
  }

  double true_selectivity(int filter, const Item& item) override {
    return item.attachment<Stretch>().true_selectivities[item.row() * filters_.count() + filter];
  }

  static Result recorded_error() { return Result::error("it was an error when it was recorded"); }

  std::string path_;
  bool partial_ = false;

  std::optional<TraceFile> file_;
  Chargeables filters_;
  Chargeables features_;
  std::vector<Column> columns_;
  std::int64_t selected_queries_ = 0;  ///< 0 if every query applies to every item
  std::optional<TruthTables> truth_tables_;
  std::optional<TrueSelectivities> true_selectivities_;
  std::optional<ItemCursor> window_ends_;
  std::int64_t items_ = 0;
  std::int64_t next_item_ = 0;
};

}  // namespace
}  // namespace riffle::trace

RIFFLE_PLUGIN(riffle::trace::Trace, "trace")

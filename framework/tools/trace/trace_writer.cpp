#include "trace/trace_writer.hpp"

#include <algorithm>

#include "run/provenance.hpp"
#include "run/run_header.hpp"

namespace riffle::host {
namespace {

template <class Spec>
bool costs_vary(const std::vector<Spec>& specs) {
  return std::ranges::any_of(specs, [](const Spec& spec) { return !spec.stated_cost; });
}

/// The type that holds a column of this Arrow format in a replay.
std::uint8_t replayed_type(char format) {
  if (format == 'u' || format == 'U') return RIFFLE_TEXT;
  if (format == 'z' || format == 'Z') return RIFFLE_BYTES;
  const bool real = format == 'f' || format == 'g' || format == 't' || format == 'L';
  return real ? RIFFLE_REAL : RIFFLE_INTEGER;
}

}  // namespace

TraceWriter::TraceWriter(const std::filesystem::path& path, const PreparedRun& run,
                         std::vector<int> columns)
    : run_(run),
      problem_(run.problem()),
      stream_(run.stream()),
      columns_(std::move(columns)),
      file_(path, 0),
      filter_outcomes_(file_, "filter", problem_.filters.size(), costs_vary(problem_.filters)) {
  write_header();
  if (const std::size_t features = problem_.features.size(); features > 0) {
    feature_outcomes_.emplace(file_, "feature", features, costs_vary(problem_.features));
    feature_values_.emplace(file_, "feature", features);
  }
  if (!columns_.empty()) column_values_.emplace(file_, "column", columns_.size());
  if (stream_.selects_queries()) {
    applicable_.emplace(file_, "/applicable", "Each item, with a column for each query",
                        problem_.queries.size());
    applies_ = &applicable_->column<std::uint8_t>({"applies", "1 if the query applies, else 0"});
  }
  if (stream_.knows_truth()) selectivities_.emplace(file_, stream_.own_filters());
  if (stream_.ends_windows()) {
    window_ends_.emplace(
        file_, PluginTable{RIFFLE_NONE,
                           "/window_ends",
                           "Each window that the workload ended, just before its item",
                           {{"warmup", "1 if the window has no deadline", "", true, false}},
                           false});
  }
}

void TraceWriter::write_header() {
  file_.set("format", kTraceFormat);
  file_.set("format_version", problem_.has_formulas || problem_.has_spans
                                  ? kNewestTraceFormatVersion
                                  : kTraceFormatVersion);
  file_.set("status", "running");
  file_.set("config", run_.experiment().config.to_document());
  file_.set("provenance", provenance_json(run_));
  auto& source = write_problem(file_, problem_)
                     .column<std::uint8_t>(
                         {"selectivity_source", "0 the default, 1 the workload, 3 the experiment"});
  for (const Filter& filter : problem_.filters) source.add(filter.selectivity_source);

  TableWriter& table = file_.add_table("/columns", "Each column that was kept", columns_.size());
  auto& names = table.column<std::string>({"name", "As the workload calls it"});
  auto& types = table.column<std::uint8_t>({"type", "2 integer, 3 real, 4 text, 5 bytes"});
  for (const int column : columns_) {
    names.add(stream_.columns().names()[column]);
    types.add(replayed_type(stream_.columns().schema().children[column]->format[0]));
  }
}

void TraceWriter::adopt(const EarlierTrace& earlier, std::int64_t items) {
  filter_outcomes_.table().copy(earlier, items);
  if (!feature_outcomes_) return;
  feature_outcomes_->table().copy(earlier, items);
  feature_values_->copy(earlier, items);
}

void TraceWriter::add_adopted(const riffle_item& item) {
  add_free_facts(item);
  ++items_;
}

void TraceWriter::add(const ItemState& item) {
  // Whatever a plugin can throw comes before the first value is added, so that no row is partial.
  add_free_facts(item.raw);
  add_outcomes(item);
  ++items_;
}

void TraceWriter::end_window(std::int64_t before_item, bool warmup) {
  window_ends_->add(before_item, std::array{warmup ? 1.0 : 0.0});
}

void TraceWriter::add_outcomes(const ItemState& item) {
  const auto charge_of = [&](const ItemState::Known& result) {
    return item.has(result) ? result.charge : Charge{RIFFLE_BLOCKED, 0};
  };
  for (const ItemState::Known& filter : item.filters) filter_outcomes_.add(charge_of(filter));
  filter_outcomes_.table().spill();
  if (!feature_outcomes_) return;
  for (std::size_t index = 0; index < item.features.size(); ++index) {
    const ItemState::Known& feature = item.features[index];
    const KeptValue& value = item.values[index];
    Charge charge = charge_of(feature);
    const bool computed = item.has(feature) && charge.outcome != RIFFLE_ERROR;
    if (computed) charge.outcome = RIFFLE_TRUE;
    feature_outcomes_->add(charge);
    feature_values_->add(computed ? value.view() : riffle_value{},
                         computed ? ExactValue(value.exact) : ExactValue());
  }
  feature_outcomes_->table().spill();
  feature_values_->spill();
}

void TraceWriter::add_free_facts(const riffle_item& item) {
  for (int filter = 0; selectivities_ && filter < stream_.own_filters(); ++filter) {
    selectivities_->add(
        item.index, filter,
        stream_.workload().call(stream_.functions().true_selectivity, filter, &item));
  }
  if (column_values_) {
    const Columns& all = stream_.columns();
    for (const int column : columns_)
      column_values_->add(all.read(column, item), all.read_exact(column, item, scratch_));
    column_values_->spill();
  }
  if (applicable_) {
    std::vector<std::uint8_t> row(problem_.queries.size());
    for (const int query : ItemState::applicable_queries(item)) row[query] = 1;
    applies_->add(std::span<const std::uint8_t>(row));
    applicable_->spill();
  }
}

void TraceWriter::on_table(const PluginTable& table) {
  if (table.path.starts_with("/truth/")) truth_.try_emplace(table.id, file_, table);
}

void TraceWriter::on_row(int table, std::int64_t item, std::span<const double> values) {
  if (const auto found = truth_.find(table); found != truth_.end()) found->second.add(item, values);
}

void TraceWriter::on_measured_cost() {
  filter_outcomes_.mark_measured();
  if (feature_outcomes_) feature_outcomes_->mark_measured();
}

}  // namespace riffle::host

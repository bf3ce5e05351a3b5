#include "run/run_tables.hpp"

#include <algorithm>
#include <cmath>

namespace riffle::host {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint8_t;

// A chunk takes its full size on disk, so only the tables that grow fastest get large ones.
constexpr std::size_t kLargeChunk = 8192;
constexpr std::size_t kSmallChunk = 1024;
constexpr std::size_t kWindowChunkValues = 4096;

const ColumnSpec kItemColumn{"item", "The item's index in the stream"};

}  // namespace

ItemTables::QueryTable::QueryTable(TableFile& file, const std::string& path,
                                   const std::string& description)
    : table(file.add_table(path, description, kLargeChunk)),
      item(table.column<int64_t>(kItemColumn)),
      query(table.column<int32_t>({"query", "A row of /queries"})) {}

void ItemTables::QueryTable::add(int64_t index, std::span<const int32_t> queries) {
  if (queries.empty()) return;
  for (const int32_t answered : queries) {
    item.add(index);
    query.add(answered);
  }
  table.spill();
}

ItemTables::ItemTables(TableFile& file, bool selects_queries)
    : items_(
          file.add_table("/items", "Each item of the stream, in arrival order", kLargeChunk / 2)),
      item_cost_(items_.column<double>({"cost", "The sum of the item's evaluations", kCostUnit})),
      status_(items_.column<uint8_t>({"status", "0 answered, 1 shed"})),
      evaluations_(
          file.add_table("/evaluations", "Each evaluation, in the order made", kLargeChunk)),
      item_(evaluations_.column<int64_t>(kItemColumn)),
      filter_(evaluations_.column<int32_t>({"filter", "A row of /filters"})),
      outcome_(evaluations_.column<uint8_t>({"outcome", "0 false, 1 true, 2 error"})),
      cost_(evaluations_.column<double>(
          {"cost", "What was charged, with any feature that it was the first to need", kCostUnit})),
      purpose_(evaluations_.column<uint8_t>({"purpose", "0 answer, 1 probe, 2 calibration"})),
      plugin_(evaluations_.column<int32_t>(
          {"plugin", "Who chose it: a row of /plugins, or -1 for calibration"})),
      matches_(file, "/matches", "Each query that an item satisfied"),
      errors_(file, "/query_errors", "Each query that ended in error for an item") {
  if (selects_queries)
    applicable_.emplace(file, "/applicable", "Each query that applied to an answered item");
}

void ItemTables::add(const ItemRecord& item) {
  item_cost_.add(item.cost);
  status_.add(item.shed ? 1 : 0);
  if (!item.reordered) add_evaluations(item);
  matches_.add(item.index, item.matches);
  errors_.add(item.index, item.errors);
  if (applicable_) applicable_->add(item.index, item.applicable);
  items_.spill();
}

void ItemTables::add_evaluations(const ItemRecord& item) {
  for (const riffle_evaluation& evaluation : item.evaluations) {
    item_.add(item.index);
    filter_.add(evaluation.filter);
    outcome_.add(evaluation.outcome);
    cost_.add(evaluation.cost);
    purpose_.add(evaluation.purpose);
    plugin_.add(evaluation.plugin);
  }
  evaluations_.spill();
}

void ItemTables::mark_costs_measured() const {
  item_cost_.mark_measured();
  cost_.mark_measured();
}

WindowTable::WindowTable(TableFile& file, std::size_t filters)
    : table_(file.add_table("/windows", "Each window of items; the last may be short",
                            std::min<std::size_t>(256, kWindowChunkValues / filters))),
      start_(table_.column<int64_t>({"start", "Its first item"})),
      stop_(table_.column<int64_t>({"stop", "The item after its last"})),
      cost_(table_.column<double>({"cost", "The sum of its items' costs", kCostUnit})),
      cost_for_{
          &table_.column<double>({"answer_cost", "The part that the answers needed", kCostUnit}),
          &table_.column<double>({"probe_cost", "The part spent on probes", kCostUnit}),
          &table_.column<double>({"calibration_cost", "The part spent on calibration", kCostUnit})},
      orderer_probe_cost_(table_.column<double>(
          {"orderer_probe_cost", "The orderer's share of probe_cost; the rest is the updater's",
           kCostUnit})),
      evaluations_(table_.column<int64_t>({"evaluations", "Evaluations made, for any purpose"})),
      probes_(table_.column<int64_t>({"probes", "Those that were probes"})),
      matches_(table_.column<int64_t>({"matches", "Queries satisfied, summed over its items"})),
      query_errors_(table_.column<int64_t>(
          {"query_errors", "Queries that ended in error, summed over its items"})),
      seconds_(
          table_.column<double>({"seconds", "Wall time, with reading, planning and logging", "s"})),
      selectivity_(table_.column<double>(
          {"selectivity", "Each filter's estimated selectivity at its end", "", filters})),
      filter_cost_(table_.column<double>(
          {"filter_cost", "Each filter's estimated own cost at its end", kCostUnit, filters})),
      observations_(table_.column<int32_t>(
          {"observations", "Each filter's true and false outcomes within it", "", filters})),
      passes_(table_.column<int32_t>(
          {"passes", "Each filter's true outcomes within it", "", filters})) {
  seconds_.mark_measured();
}

void WindowTable::add(const Window& window) {
  const Tally& tally = window.tally;
  start_.add(window.start);
  stop_.add(window.stop);
  cost_.add(tally.cost);
  for (std::size_t purpose = 0; purpose < cost_for_.size(); ++purpose)
    cost_for_[purpose]->add(tally.cost_for[purpose]);
  orderer_probe_cost_.add(tally.orderer_probe_cost);
  evaluations_.add(tally.evaluations());
  probes_.add(tally.evaluations_for[RIFFLE_FOR_PROBE]);
  matches_.add(tally.matches);
  query_errors_.add(tally.query_errors);
  seconds_.add(window.seconds);
  selectivity_.add(window.selectivity);
  filter_cost_.add(window.filter_cost);
  observations_.add(window.observations);
  passes_.add(window.passes);
  table_.spill();
}

void WindowTable::mark_costs_measured() const {
  for (const auto* column : {&cost_, &orderer_probe_cost_, &filter_cost_}) column->mark_measured();
  for (const auto* column : cost_for_) column->mark_measured();
}

DecisionTable::DecisionTable(TableFile& file)
    : table_(file.add_table("/decisions", "Each signal, estimate update and other decision",
                            kSmallChunk)),
      item_(table_.column<int64_t>({"item", "The item during which it was made"})),
      plugin_(table_.column<int32_t>({"plugin", "Who made it: a row of /plugins"})),
      kind_(table_.column<ShortText<kMaxKindBytes>>(
          {"kind", "What was decided; an open vocabulary"})),
      filter_(table_.column<int32_t>({"filter", "A row of /filters, or -1 for none or all"})),
      statistic_(table_.column<double>(
          {"statistic", "What it rests on; for an update, the old estimate; or NaN"})),
      threshold_(
          table_.column<double>({"threshold", "What the statistic was compared with, or NaN"})),
      value_(table_.column<double>({"value", "The new or proposed estimate, or NaN"})) {}

void DecisionTable::add(const Decision& decision) {
  item_.add(decision.item);
  plugin_.add(decision.plugin);
  kind_.add(ShortText<kMaxKindBytes>(decision.kind));
  filter_.add(decision.filter);
  statistic_.add(decision.statistic);
  threshold_.add(decision.threshold);
  value_.add(decision.value);
  table_.spill();
}

DeclaredTable::DeclaredTable(TableFile& file, const PluginTable& declared)
    : table_(file.add_table(declared.path, declared.description,
                            declared.detail ? kLargeChunk / 2 : kSmallChunk / 4)),
      item_(table_.column<int64_t>(kItemColumn)) {
  for (const PluginTable::Column& column : declared.columns) {
    const ColumnSpec spec{column.name, column.description, column.unit};
    if (column.integer) {
      columns_.emplace_back(&table_.column<int64_t>(spec));
    } else {
      columns_.emplace_back(&table_.column<double>(spec));
    }
    if (column.measured) std::visit([](auto* made) { made->mark_measured(); }, columns_.back());
  }
}

void DeclaredTable::add(int64_t item, std::span<const double> values) {
  item_.add(item);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (auto* const* integers = std::get_if<Column<int64_t>*>(&columns_[i])) {
      (*integers)->add(std::llround(values[i]));
    } else {
      std::get<Column<double>*>(columns_[i])->add(values[i]);
    }
  }
  table_.spill();
}

}  // namespace riffle::host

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

ItemTables::PromiseColumns::PromiseColumns(TableFile& file, TableWriter& matches)
    : match_chance(matches.column<double>({"chance", "With which its query was to be answered"})),
      match_skipped(matches.column<uint8_t>(
          {"skipped", "1 if it lost its toss, and other queries' filters proved it anyway"})),
      skips(file, "/skips", "Each query left unanswered for an item"),
      skip_chance(skips.table.column<double>({"chance", "With which it was to be answered"})) {}

void ItemTables::PromiseColumns::add(const ItemRecord& item) {
  for (const Grant& grant : item.grants_of_matches) {
    match_chance.add(grant.chance);
    match_skipped.add(grant.skipped ? 1 : 0);
  }
  for (const Grant& grant : item.skips) {
    skips.item.add(item.index);
    skips.query.add(grant.query);
    skip_chance.add(grant.chance);
  }
  skips.table.spill();
}

ItemTables::ItemTables(TableFile& file, bool selects_queries, bool has_promise)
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
  if (has_promise) promise_.emplace(file, matches_.table);
}

void ItemTables::add(const ItemRecord& item) {
  item_cost_.add(item.cost);
  status_.add(item.shed ? 1 : 0);
  if (!item.reordered) add_evaluations(item);
  if (promise_) promise_->add(item);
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

RowTable<Window> window_table(TableFile& file, std::size_t filters) {
  RowTable<Window> table(file.add_table("/windows", "Each window of items; the last may be short",
                                        std::min<std::size_t>(256, kWindowChunkValues / filters)));
  using W = Window;
  const auto cost_for = [](int purpose) {
    return [=](const W& window) { return window.cost_for[purpose]; };
  };
  table.column<int64_t>(&W::start, {"start", "Its first item"});
  table.column<int64_t>(&W::stop, {"stop", "The item after its last"});
  table.costs(&W::cost, {"cost", "The sum of its items' costs", kCostUnit});
  table.costs(cost_for(RIFFLE_FOR_ANSWER),
              {"answer_cost", "The part that the answers needed", kCostUnit});
  table.costs(cost_for(RIFFLE_FOR_PROBE), {"probe_cost", "The part spent on probes", kCostUnit});
  table.costs(cost_for(RIFFLE_FOR_CALIBRATION),
              {"calibration_cost", "The part spent on calibration", kCostUnit});
  table.costs(&W::orderer_probe_cost,
              {"orderer_probe_cost", "The orderer's share of probe_cost; the rest is the updater's",
               kCostUnit});
  table.column<int64_t>(&W::evaluations, {"evaluations", "Evaluations made, for any purpose"});
  table.column<int64_t>(&W::probes, {"probes", "Those that were probes"});
  table.column<int64_t>(&W::matches, {"matches", "Queries satisfied, summed over its items"});
  table.column<int64_t>(&W::query_errors,
                        {"query_errors", "Queries that ended in error, summed over its items"});
  table
      .column<double>(&W::seconds,
                      {"seconds", "Wall time, with reading, planning and logging", "s"})
      .mark_measured();
  table.column<double>(
      &W::selectivity,
      {"selectivity", "Each filter's estimated selectivity at its end", "", filters});
  table.costs(&W::filter_cost,
              {"filter_cost", "Each filter's estimated own cost at its end", kCostUnit, filters});
  table.column<int32_t>(
      &W::observations,
      {"observations", "Each filter's true and false outcomes within it", "", filters});
  table.column<int32_t>(&W::passes,
                        {"passes", "Each filter's true outcomes within it", "", filters});
  return table;
}

RowTable<Decision> decision_table(TableFile& file) {
  RowTable<Decision> table(
      file.add_table("/decisions", "Each signal, estimate update and other decision", kSmallChunk));
  using D = Decision;
  using Kind = ShortText<kMaxKindBytes>;
  table.column<int64_t>(&D::item, {"item", "The item during which it was made"});
  table.column<int32_t>(&D::plugin, {"plugin", "Who made it: a row of /plugins"});
  table.column<Kind>([](const D& decision) { return Kind(decision.kind); },
                     {"kind", "What was decided; an open vocabulary"});
  table.column<int32_t>(&D::filter, {"filter", "A row of /filters, or -1 for none or all"});
  table.column<double>(&D::statistic,
                       {"statistic", "What it rests on; for an update, the old estimate; or NaN"});
  table.column<double>(&D::threshold,
                       {"threshold", "What the statistic was compared with, or NaN"});
  table.column<double>(&D::value, {"value", "The new or proposed estimate, or NaN"});
  return table;
}

RowTable<CallRecord> call_table(TableFile& file) {
  RowTable<CallRecord> table(file.add_table(
      "/calls", "Each call of a filter or feature that has `calls`, as it ended", kSmallChunk));
  using C = CallRecord;
  table.column<int64_t>(&C::item, {"item", "Its first item"});
  table.column<int32_t>(&C::filter, {"filter", "A row of /filters, or -1"});
  table.column<int32_t>(&C::feature, {"feature", "A row of /features, or -1"});
  table.column<int32_t>(&C::items, {"items", "The items in it, remembered ones included"});
  table.column<int32_t>(&C::attempts, {"attempts", "Uses of the plugin, with retries and splits"});
  table.column<int32_t>(&C::remembered, {"remembered", "Its items whose result was remembered"});
  table.column<int32_t>(&C::errors, {"errors", "Its items that were left without a result"});
  table.column<uint8_t>(&C::finished, {"finished", "0 if the run ended within it"});
  table.costs(&C::cost, {"cost", "What its items share", kCostUnit});
  table.column<double>(&C::seconds, {"seconds", "Wall time in its attempts", "s"}).mark_measured();
  return table;
}

RowTable<DeadlineWindow> deadline_table(TableFile& file) {
  RowTable<DeadlineWindow> table(file.add_table("/deadlines", "Each window under [overload]", 256));
  using W = DeadlineWindow;
  table.column<int64_t>(&W::start, {"start", "Its first item"});
  table.column<int64_t>(&W::stop, {"stop", "The item after its last"});
  table.column<double>(&W::opens_at, {"opens_at", "Its start on the time column, or NaN", "s"});
  table.column<uint8_t>(&W::warmup, {"warmup", "1 if it was answered in full, with no deadline"});
  table.column<uint8_t>(&W::complete, {"complete", "0 if the run ended within it"});
  table.column<uint8_t>(&W::wall_clock,
                        {"wall_clock", "1 if its times are real seconds, 0 if costs"});
  table.column<double>(&W::deadline, {"deadline", "The time allowed", kCostUnit});
  table.costs(&W::used, {"used", "The time taken", kCostUnit});
  table.costs(&W::overrun, {"overrun", "How late it was, or 0", kCostUnit});
  table.costs(&W::cost, {"cost", "The sum of its items' costs", kCostUnit});
  table.column<double>(&W::shedder_seconds, {"shedder_seconds", "Wall time in the shedder", "s"})
      .mark_measured();
  table.column<int64_t>(&W::answered, {"answered", "Items evaluated"});
  table.column<int64_t>(&W::shed, {"shed", "Items never evaluated"});
  table.column<int64_t>(&W::positives, {"positives", "Answered items that matched any query"});
  table.column<double>(&W::planned_items,
                       {"planned_items", "Items in the shedder's last plan, or NaN"});
  table.column<double>(
      &W::planned_time,
      {"planned_time", "The time that it expected them to take, or NaN", kCostUnit});
  table.column<double>(&W::recall_estimate,
                       {"recall_estimate", "The shedder's estimate of its recall, or NaN"});
  table.column<double>(&W::recall_low, {"recall_low", "The lower end of its 95% interval, or NaN"});
  table.column<double>(&W::recall_high,
                       {"recall_high", "The upper end of its 95% interval, or NaN"});
  return table;
}

RowTable<RecallEstimate> recall_table(TableFile& file) {
  RowTable<RecallEstimate> table(file.add_table(
      "/recall", "What each query gave up under the promise, written as the run ends", 256));
  using R = RecallEstimate;
  table.column<int32_t>(&R::query, {"query", "A row of /queries, or -1 for all together"});
  table.column<int64_t>(&R::answers, {"answers", "The items to which it applied"});
  table.column<int64_t>(&R::skips, {"skips", "Those for which it was left unanswered"});
  table.column<int64_t>(&R::matches, {"matches", "Those that it was found to match"});
  table.column<double>(&R::recall, {"estimate", "Its estimated recall"});
  table.column<double>(&R::low, {"low", "The lower end of a 95% interval, or NaN"});
  table.column<double>(&R::high, {"high", "The upper end of a 95% interval, or NaN"});
  table.column<double>(&R::guaranteed,
                       {"guaranteed", "The least recall at the promised confidence, or NaN"});
  table.column<uint8_t>(&R::starved, {"starved", "1 if it may be far below a pooled promise"});
  table.column<uint8_t>(&R::too_rare, {"too_rare", "1 if it had too few matches to be skipped"});
  return table;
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

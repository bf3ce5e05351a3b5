// The tables of a log that grow as the run goes. docs/log-format.md specifies them.
#pragma once

#include <optional>
#include <variant>

#include "engine/events.hpp"
#include "run/recall_estimate.hpp"
#include "store/row_table.hpp"
#include "store/table_file.hpp"

namespace riffle::host {

/// The `unit` of every cost: the experiment's own, which is seconds where costs are measured.
inline constexpr const char* kCostUnit = "cost";

/// /items, /evaluations, /matches, /query_errors, /applicable and /skips.
class ItemTables {
 public:
  ItemTables(TableFile& file, bool selects_queries, bool has_promise);
  void add(const ItemRecord& item);
  /// Part of add(), unless the item is reordered.
  void add_evaluations(const ItemRecord& item);
  void mark_costs_measured() const;

 private:
  struct QueryTable {
    QueryTable(TableFile& file, const std::string& path, const std::string& description);
    void add(std::int64_t index, std::span<const std::int32_t> queries);

    TableWriter& table;
    Column<std::int64_t>& item;
    Column<std::int32_t>& query;
  };

  struct PromiseColumns {
    PromiseColumns(TableFile& file, TableWriter& matches);
    /// Before the item's matches are added.
    void add(const ItemRecord& item);

    Column<double>& match_chance;
    Column<std::uint8_t>& match_skipped;
    QueryTable skips;
    Column<double>& skip_chance;
  };

  TableWriter& items_;
  Column<double>& item_cost_;
  Column<std::uint8_t>& status_;
  TableWriter& evaluations_;
  Column<std::int64_t>& item_;
  Column<std::int32_t>& filter_;
  Column<std::uint8_t>& outcome_;
  Column<double>& cost_;
  Column<std::uint8_t>& purpose_;
  Column<std::int32_t>& plugin_;
  QueryTable matches_;
  QueryTable errors_;
  std::optional<QueryTable> applicable_;
  std::optional<PromiseColumns> promise_;
};

RowTable<Window> window_table(TableFile& file, std::size_t filters);
RowTable<Decision> decision_table(TableFile& file);
RowTable<CallRecord> call_table(TableFile& file);
RowTable<DeadlineWindow> deadline_table(TableFile& file);
RowTable<RecallEstimate> recall_table(TableFile& file);

/// Under /metrics or /truth.
class DeclaredTable {
 public:
  DeclaredTable(TableFile& file, const PluginTable& declared);
  void add(std::int64_t item, std::span<const double> values);

 private:
  TableWriter& table_;
  Column<std::int64_t>& item_;
  std::vector<std::variant<Column<double>*, Column<std::int64_t>*>> columns_;
};

}  // namespace riffle::host

// What the engine reports, and the interface of everything that listens: the log, the answers, the
// progress bar.
#pragma once

#include <riffle/abi.h>

#include <array>
#include <boost/core/noncopyable.hpp>
#include <cstdint>
#include <riffle/value.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::host {

/// The chance with which a query of an item is answered under a promise, and how its coin fell.
struct Grant {
  std::int32_t query;
  double chance = 1;
  bool skipped = false;
  std::int64_t overdrafts = 0;  ///< of its account, when it was made
};

/// One item. The views are valid during the call.
struct ItemRecord {
  std::int64_t index;
  double cost;
  std::span<const riffle_evaluation> evaluations;
  std::span<const std::int32_t> matches;
  std::span<const std::int32_t> errors;
  bool shed = false;       ///< never evaluated, so its answers are unknown
  bool reordered = false;  ///< on_deadline gave its evaluations their place in the order made
  std::span<const std::int32_t> applicable{};  ///< only if queries are selected
  // Only under a promise.
  std::span<const Grant> grants_of_matches{};
  std::span<const Grant> skips{};  ///< the queries left unknown
};

/// Indexed by RIFFLE_FOR_ANSWER, RIFFLE_FOR_PROBE and RIFFLE_FOR_CALIBRATION.
template <class T>
using ByPurpose = std::array<T, 3>;

/// Sums over a stretch of items.
struct Tally {
  double cost = 0;
  ByPurpose<double> cost_for{};
  ByPurpose<std::int64_t> evaluations_for{};
  double orderer_probe_cost = 0;
  std::int64_t matches = 0;
  std::int64_t query_errors = 0;

  std::int64_t evaluations() const {
    return evaluations_for[0] + evaluations_for[1] + evaluations_for[2];
  }
  std::int64_t probes() const { return evaluations_for[RIFFLE_FOR_PROBE]; }
};

struct Window : Tally {
  std::int64_t start = 0;
  std::int64_t stop = 0;
  double seconds = 0;
  // For each filter: the estimates at the window's end, and the outcomes within it.
  std::vector<double> selectivity;
  std::vector<double> filter_cost;
  std::vector<std::int32_t> observations;
  std::vector<std::int32_t> passes;
};

/// A window under [overload]. Times are on the deadline's clock.
struct DeadlineWindow {
  std::int64_t start = 0;
  std::int64_t stop = 0;
  double opens_at = kUnknown;  ///< on the time column
  bool warmup = false;
  bool complete = true;  ///< otherwise the run ended within it
  bool wall_clock = false;
  double deadline = 0;
  double used = 0;
  double overrun = 0;
  double cost = 0;
  double shedder_seconds = 0;
  std::int64_t answered = 0;
  std::int64_t positives = 0;
  // What the shedder said.
  double planned_items = kUnknown;
  double planned_time = kUnknown;
  double recall_estimate = kUnknown;
  double recall_low = kUnknown;
  double recall_high = kUnknown;

  std::int64_t shed() const { return stop - start - answered; }
};

/// A batch as it was sent, with all its retries and splits.
struct CallRecord {
  std::int64_t item;  ///< its first
  std::int32_t filter;
  std::int32_t feature;
  std::int32_t items;
  std::int32_t attempts;
  std::int32_t remembered = 0;
  std::int32_t errors = 0;
  bool finished;
  double cost;
  double seconds;
};

struct CallTotals {
  void add(const CallRecord& call) {
    if (!call.finished) return;
    ++calls;
    items += call.items;
    remembered += call.remembered;
    errors += call.errors;
  }

  std::int64_t calls = 0;
  std::int64_t attempts = 0;
  std::int64_t items = 0;
  std::int64_t remembered = 0;
  std::int64_t errors = 0;
};

enum class Ending { Complete, Interrupted, OverBudget };

/// Thrown to end a walk in good order. The items in flight are dropped.
struct Halt {
  Ending ending;
};

inline constexpr std::size_t kMaxKindBytes = 32;

struct Decision {
  std::int64_t item;
  std::int32_t plugin;
  std::string_view kind;
  std::int32_t filter;
  double statistic;
  double threshold;
  double value;
};

/// A table that a plugin declared. Its first column, `item`, is not listed.
struct PluginTable {
  struct Column {
    std::string name;
    std::string description;
    std::string unit;
    bool integer;
    bool measured;
  };

  int id;  ///< counts up from 0
  std::string path;
  std::string description;
  std::vector<Column> columns;
  bool detail;
};

class Sink : boost::noncopyable {
 public:
  virtual ~Sink() = default;

  /// In arrival order, and after the item's decisions and rows.
  virtual void on_item(const ItemRecord& /*item*/) {}
  /// When a window under [overload] ends, with its answered items in the order made. on_item
  /// follows for all its items, with no pause between, so a commit never holds part of a window.
  virtual void on_deadline(const DeadlineWindow& /*window*/, std::span<const ItemRecord> /*made*/) {
  }
  virtual void on_window(const Window& /*window*/) {}
  virtual void on_decision(const Decision& /*decision*/) {}
  virtual void on_call(const CallRecord& /*call*/) {}
  virtual void on_table(const PluginTable& /*table*/) {}
  virtual void on_row(int /*table*/, std::int64_t /*item*/, std::span<const double> /*values*/) {}
  /// A cost was first taken from the clock, so costs will differ between equal runs.
  virtual void on_measured_cost() {}
  /// Between items, about ten times a second and before each wait for the workload: the moment to
  /// flush, commit or redraw. While a filter is slow to return, it comes from another thread.
  virtual void on_pause() {}
};

}  // namespace riffle::host

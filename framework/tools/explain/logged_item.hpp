// All that a log holds about one item, by index.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/problem.hpp"
#include "store/stored_table.hpp"

namespace riffle::host {

struct LoggedPlugin {
  std::string label;
  std::string role;
  bool shadow;
};

/// One evaluation.
struct Step {
  int filter;
  int plugin;  ///< RIFFLE_NONE in calibration
  std::uint8_t outcome;
  std::uint8_t purpose;
  double cost;  ///< with the features that it was the first to need
};

struct LoggedDecision {
  int plugin;
  std::string kind;
  int filter;
  double statistic;
  double threshold;
  double value;
};

/// NaN where the log has none.
struct LoggedEstimate {
  double selectivity;
  double cost;
  std::int64_t after;  ///< the item at which it was last logged; RIFFLE_NONE for the start
};

/// The row of /windows that counts the item.
struct LoggedWindow {
  Stretch items;
  double cost;
  double probe_cost;
  double calibration_cost;
  std::int64_t evaluations;
  std::vector<std::int64_t> observations;
  std::vector<std::int64_t> passes;
};

/// The item's window under [overload].
struct LoggedDeadline {
  Stretch items;
  double deadline;
  double used;
  std::int64_t answered;
  std::int64_t turn = 0;  ///< how many of them were answered before it
};

struct LoggedItem {
  std::int64_t index = 0;
  std::string strategy;
  std::int64_t seed = 0;
  std::string run_status;
  Problem problem;
  std::vector<LoggedPlugin> plugins;

  std::optional<LoggedWindow> window;  ///< a killed run may not have closed it
  std::optional<LoggedDeadline> deadline;
  std::vector<LoggedEstimate> estimates;  ///< for each filter, as last logged before the item
  std::vector<LoggedDecision> decisions;

  bool full = false;  ///< only a full log has the rest
  bool shed = false;
  std::vector<Step> steps;
  std::optional<std::vector<std::int32_t>> applicable;  ///< nothing if every query applies
  std::optional<std::vector<std::int32_t>> unknown;  ///< those skipped; nothing without a promise
};

/// Throws an InputError if the log has no such item, and a runtime_error if it is damaged.
LoggedItem read_item(hid_t log, std::int64_t index);

}  // namespace riffle::host

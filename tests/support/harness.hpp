// Runs an experiment in this process, with the shipped plugins, and keeps every event in memory.
//
// It adds the workload "scripted", whose filters are called a, b, c, ... and cost 1:
//
//   [workload]
//   plugin = "scripted"
//   outcomes = ["TFE", "FFT"]   # for each filter: true, false or error at each item
//   items = 300                 # optional; each script repeats
//   [filters]
//   a = { cost = 2, selectivity = 0.1 }
//   [queries]
//   q = ["a", "b"]
#pragma once

#include <map>
#include <memory>
#include <riffle/plugin.hpp>
#include <riffle/run.hpp>
#include <string>
#include <vector>

#include "engine/events.hpp"

namespace riffle::testing {

/// Plugins defined in a test: {riffle::describe<Mine>("mine")}.
using Plugins = std::vector<std::shared_ptr<detail::Description>>;

struct RecordedItem {
  std::int64_t index = 0;
  double cost = 0;
  bool shed = false;
  std::vector<Evaluation> evaluations;
  std::vector<std::string> choosers;  ///< the label behind each evaluation; "" for calibration
  std::vector<int> matches;
  std::vector<int> errors;

  /// The filters evaluated for that purpose, in order.
  std::vector<int> filters(Purpose purpose = Purpose::Answer) const;
};

struct RecordedDecision {
  std::int64_t item = 0;
  std::string plugin;  ///< its label
  /// "all-changed", "changed", "suspect", "cleared"; "selectivity", "cost", "update-start",
  /// "update-end"; or a plugin's own
  std::string kind;
  int filter = kNone;
  Evidence evidence;
};

struct Recording {
  std::vector<std::string> filters;
  std::vector<std::vector<int>> queries;
  std::vector<RecordedItem> items;
  std::vector<RecordedDecision> decisions;
  std::vector<host::Window> windows;
  std::vector<host::DeadlineWindow> deadlines;
  std::vector<std::int64_t> order;  ///< under [overload]: the answered items, in the order made
  /// By path and column: tables["/metrics/pca/tests"]["statistic"].
  std::map<std::string, std::map<std::string, std::vector<double>>> tables;
  std::vector<std::string> warnings;

  std::vector<RecordedDecision> decisions_of(const std::string& kind) const;
  /// Over the items from `first` up to `stop`, or to the end.
  double mean_cost(std::int64_t first = 0, std::int64_t stop = -1) const;
};

/// The names of the shipped plugins of a role, such as RIFFLE_MONITOR, oracles aside.
std::vector<std::string> shipped(int role);

Recording run(const std::string& toml, const Plugins& plugins = {});
/// The message with which the experiment is refused as bad input; "" if it runs.
std::string refusal(const std::string& toml, const Plugins& plugins = {});
/// The message with which the run fails for another reason; "" if it runs.
std::string failure(const std::string& toml, const Plugins& plugins = {});

}  // namespace riffle::testing

// Everything that the engine keeps about the run and the current item, and the view of it that
// strategies read.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "engine/estimates.hpp"
#include "engine/evaluator.hpp"
#include "engine/residual_graph.hpp"

namespace riffle::host {

struct Books {
  Books(const Problem& problem, const Stream& stream, Evaluator& evaluator, Channel& channel,
        std::int64_t window, std::int64_t calibration_items);
  Books(const Books&) = delete;
  Books& operator=(const Books&) = delete;
  ~Books() = default;

  void begin(const riffle_item& item);
  /// Evaluates a pending filter whose guards were true, charges it, and prunes the graph.
  const riffle_evaluation& evaluate(int filter, std::uint8_t purpose, int plugin);
  void add_signal(const riffle_signal& signal);
  /// The item, once decided. Its fields can no longer be read.
  ItemRecord end();

  const Problem& problem;
  const Stream& stream;
  Evaluator& evaluator;
  Channel& channel;
  ResidualGraph graph;
  Estimates estimates;
  riffle_state state{};
  /// For each filter, the items to which none of its queries applied.
  std::vector<std::int64_t> inapplicable;

 private:
  std::vector<const char*> filter_names_;
  std::vector<const char*> query_names_;
  std::vector<const char*> feature_names_;
  std::vector<std::uint8_t> feature_paid_;
  std::vector<double> feature_payment_;
  std::vector<riffle_evaluation> evaluations_;
  std::vector<riffle_signal> signals_;
  std::span<const std::int32_t> applicable_;
  double total_cost_ = 0;
};

}  // namespace riffle::host

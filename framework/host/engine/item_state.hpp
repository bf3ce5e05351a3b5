// All that is known of one item while it is being answered. Nothing of the run is kept here, so
// there may be many; each is used again for a later item, and so allocates only once.
#pragma once

#include <string>
#include <vector>

#include "engine/events.hpp"
#include "engine/residual_graph.hpp"

namespace riffle::host {

/// What running a filter or a feature gave, and its own cost.
struct Charge {
  std::uint8_t outcome = RIFFLE_ERROR;
  double cost = 0;
};

struct ItemState {
  /// It may be there unpaid, when an oracle has peeked.
  struct FilterResult {
    std::int64_t item = RIFFLE_NONE;  ///< that it is of, so that a new item need not clear it
    Charge charge;
  };
  struct FeatureResult : FilterResult {
    riffle_value value{};
    std::string bytes;
    std::string exact;
  };

  ItemState(const Problem& problem, WholeGraph& whole)
      : graph(whole),
        filters(problem.filters.size()),
        features(problem.features.size()),
        feature_paid(features.size()),
        feature_payment(features.size()) {
    evaluations.reserve(filters.size());
  }

  void begin(const riffle_item& item, bool selects_queries) {
    raw = item;
    if (selects_queries) {
      applicable = applicable_queries(item);
      graph.reset(applicable);
    } else {
      graph.reset();
    }
    std::ranges::fill(feature_paid, 0);
    evaluations.clear();
    signals.clear();
    cost = 0;
  }
  bool has(const FilterResult& result) const { return result.item == raw.index; }
  /// Once it is decided. The views last until the next begin().
  ItemRecord record() const {
    return {.index = raw.index,
            .cost = cost,
            .evaluations = evaluations,
            .matches = graph.matches(),
            .errors = graph.errors(),
            .applicable = applicable};
  }

  static std::span<const std::int32_t> applicable_queries(const riffle_item& item) {
    const riffle_lists& lists = item.batch->queries;
    return {lists.values + lists.offsets[item.row], lists.values + lists.offsets[item.row + 1]};
  }

  riffle_item raw{};
  std::span<const std::int32_t> applicable;
  ResidualGraph graph;
  std::vector<FilterResult> filters;
  std::vector<FeatureResult> features;
  std::vector<std::uint8_t> feature_paid;
  std::vector<double> feature_payment;
  std::vector<riffle_evaluation> evaluations;
  std::vector<riffle_signal> signals;
  double cost = 0;
};

}  // namespace riffle::host

// All that is known of one item while it is being answered. Nothing of the run is kept here, so
// there may be many; each is used again for a later item, and so allocates only once.
#pragma once

#include <vector>

#include "engine/channel.hpp"
#include "engine/item_fields.hpp"
#include "engine/residual_graph.hpp"

namespace riffle::host {

struct ItemState : ItemFields {
  /// A result may be there unpaid: while its item waits to be woken, or when an oracle has peeked.
  struct Known {
    std::int64_t item = RIFFLE_NONE;  ///< that it is of, so that a new item need not clear it
    Charge charge;
  };
  enum class Stage : std::uint8_t {
    Everything,  ///< calibration or recording, in place of all the steps below
    Begin,
    Picks,
    OrdererProbes,
    UpdaterProbes,
    Withdrawn,  ///< it answers the skipped queries whose grants were withdrawn
    Answered,   ///< it waits for the items before it
    Confirmed,  ///< as Withdrawn, for the last time
    LateProbes,
    Ended
  };

  ItemState(const Problem& problem, WholeGraph& whole, int slot)
      : slot(slot),
        graph(whole),
        filters(problem.filters.size()),
        features(problem.features.size()),
        feature_paid(features.size()),
        feature_payment(features.size()) {
    values.resize(features.size());
    evaluations.reserve(filters.size());
  }

  /// Call rewind() once `applicable` is set.
  void begin(Arrival&& arrival) {
    static_cast<Arrival&>(*this) = std::move(arrival);
    wanted = RIFFLE_NONE;
    signals.clear();
    grants.clear();
    skipped.clear();
  }
  /// To before its first evaluation.
  void rewind(bool selects_queries) {
    if (selects_queries) {
      graph.reset(applicable);
    } else {
      graph.reset();
    }
    if (!skipped.empty()) graph.skip(skipped);
    std::ranges::fill(feature_paid, 0);
    evaluations.clear();
    cost = 0;
  }
  bool has(const Known& result) const { return result.item == raw.index; }
  Known& result(bool of_feature, int index) { return (of_feature ? features : filters)[index]; }
  /// Once it is decided. The views last until the next begin().
  ItemRecord record() const {
    return {.index = raw.index,
            .cost = cost,
            .evaluations = evaluations,
            .matches = graph.matches(),
            .errors = graph.errors(),
            .applicable = applicable,
            .grants_of_matches = grants_of_matches,
            .skips = skips};
  }

  static std::span<const std::int32_t> applicable_queries(const riffle_item& item) {
    const riffle_lists& lists = item.batch->queries;
    return {lists.values + lists.offsets[item.row], lists.values + lists.offsets[item.row + 1]};
  }

  int slot;
  Stage stage = Stage::Ended;
  int wanted = RIFFLE_NONE;  ///< the filter that it waits for, with that one's guards and features
  int wanted_by = RIFFLE_NONE;
  Channel::Held held;
  std::vector<std::int32_t> applicable;  ///< only if queries are selected
  ResidualGraph graph;
  std::vector<Known> filters;
  std::vector<Known> features;
  std::vector<std::uint8_t> feature_paid;
  std::vector<double> feature_payment;
  std::vector<riffle_evaluation> evaluations;
  std::vector<riffle_signal> signals;
  double cost = 0;
  // Under a promise, each by query.
  std::vector<Grant> grants;
  std::vector<std::int32_t> skipped;  ///< those that lost their toss
  std::vector<Grant> grants_of_matches;
  std::vector<Grant> skips;
};

}  // namespace riffle::host

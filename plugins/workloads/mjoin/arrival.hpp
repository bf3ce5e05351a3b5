// The two phases of the join for one arriving tuple.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "join_graph.hpp"
#include "segment.hpp"

namespace riffle::mjoin {

class Arrival {
 public:
  struct Work {
    bool found = false;
    double cost = 0;
  };

  /// `lookup_costs` is by stream.
  Arrival(const Segment& segment, std::int64_t row, std::span<const Step> steps,
          std::span<const double> lookup_costs)
      : segment_(segment),
        row_(row),
        steps_(steps),
        lookup_costs_(lookup_costs),
        reached_(lookup_costs.size()),
        chosen_(lookup_costs.size()) {
    chosen_[segment.stream_of(row)] = segment.place_of(row);
    reached_[segment.stream_of(row)] = {segment.place_of(row)};
  }

  /// Drop probing: does the step's window hold a partner for any tuple found on the way to it?
  Work probe(const Step& step) {
    // The guards see to this, unless the experiment has replaced them.
    if (!reached_[step.from]) probe(*std::ranges::find(steps_, step.from, &Step::stream));
    std::vector<int> keys;
    for (const int place : *reached_[step.from]) keys.push_back(key(step, place));
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());

    std::vector<int>& partners = reached_[step.stream].emplace();
    for (const int distinct : keys) {
      const std::span<const int> found = lookup(step, distinct);
      partners.insert(partners.end(), found.begin(), found.end());
    }
    return {!partners.empty(), static_cast<double>(keys.size()) * lookup_costs_[step.stream]};
  }

  /// Output generation: calls emit(places) with a place in each stream, for every result.
  template <class Emit>
  Work output(Emit emit) {
    Work work;
    extend(0, work, emit);
    return work;
  }

 private:
  int key(const Step& step, int place) const {
    return segment_.tuple(step.from, place).keys[step.attribute];
  }
  std::span<const int> lookup(const Step& step, int key) const {
    return segment_.lookup(row_, step.stream, step.attribute, key);
  }

  template <class Emit>
  void extend(std::size_t depth, Work& work, Emit& emit) {
    if (depth == steps_.size()) {
      work.found = true;
      return emit(chosen_);
    }
    const Step& step = steps_[depth];
    work.cost += lookup_costs_[step.stream];
    for (const int place : lookup(step, key(step, chosen_[step.from]))) {
      chosen_[step.stream] = place;
      extend(depth + 1, work, emit);
    }
  }

  const Segment& segment_;
  std::int64_t row_;
  std::span<const Step> steps_;
  std::span<const double> lookup_costs_;
  std::vector<std::optional<std::vector<int>>> reached_;  ///< by stream, once it is probed
  std::vector<int> chosen_;
};

}  // namespace riffle::mjoin

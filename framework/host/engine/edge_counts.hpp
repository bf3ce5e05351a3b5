// Takes the edges of settled queries off their filters' counts, which is most of the engine's work.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/problem.hpp"

namespace riffle::host {

/// What one query no longer adds to each of its filters' E^T and E^F.
struct EdgeLoss {
  std::int32_t query;
  std::int32_t queries;
  std::int32_t edges;
};

class EdgeCounts {
 public:
  static constexpr int kLanes = 64;

  /// The length of the arrays that subtract() takes.
  static int padded(int filters) { return (filters + kLanes - 1) / kLanes * kLanes; }
  /// E^F before any outcome.
  static int all_edges(const Problem& problem, int filter);

  explicit EdgeCounts(const Problem& problem);

  void subtract(std::span<const EdgeLoss> losses, std::int32_t* open_queries,
                std::int32_t* open_edges) const;

 private:
  const Lists& filters_of_;
  /// For each query and filter, all ones if it is a member. Whole rows in vector registers beat a
  /// walk over the members while queries hold a fair share of the filters; otherwise it is empty.
  std::vector<std::int16_t> masks_;
  int stride_;
};

}  // namespace riffle::host

#include "engine/edge_counts.hpp"

#include <cstring>
#include <limits>
#include <riffle/simd.hpp>

namespace riffle::host {
namespace {

constexpr int kLanes = EdgeCounts::kLanes;
constexpr std::size_t kMostCellsForAnEdge = 12;
constexpr std::size_t kMostCells = std::size_t{1} << 19;

constexpr int kVectorLanes = 16;
constexpr int kVectors = kLanes / kVectorLanes;

using Vector = std::int16_t __attribute__((vector_size(kVectorLanes * sizeof(std::int16_t))));

RIFFLE_VECTORISED
void subtract_rows(std::span<const EdgeLoss> losses, const std::int16_t* masks, int stride,
                   std::int32_t* __restrict open_queries, std::int32_t* __restrict open_edges) {
  for (int first = 0; first < stride; first += kLanes) {
    Vector queries[kVectors]{};
    Vector edges[kVectors]{};
    for (const EdgeLoss& loss : losses) {
      const std::int16_t* row = masks + loss.query * stride + first;
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i) {
        Vector members;
        std::memcpy(&members, row + i * kVectorLanes, sizeof members);
        queries[i] += members & static_cast<std::int16_t>(loss.queries);
        edges[i] += members & static_cast<std::int16_t>(loss.edges);
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < kVectors; ++i) {
      const Vector lost_queries = queries[i];
      const Vector lost_edges = edges[i];
      for (int lane = 0; lane < kVectorLanes; ++lane) {
        open_queries[first + i * kVectorLanes + lane] -= lost_queries[lane];
        open_edges[first + i * kVectorLanes + lane] -= lost_edges[lane];
      }
    }
  }
}

/// A true outcome in one query, which is all that happens in a long one.
RIFFLE_VECTORISED
void subtract_one_edge(const std::int16_t* __restrict row, int stride,
                       std::int32_t* __restrict open_edges) {
  for (int first = 0; first < stride; first += kLanes) {
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; ++lane) open_edges[first + lane] += row[first + lane];
  }
}

}  // namespace

int EdgeCounts::all_edges(const Problem& problem, int filter) {
  int edges = 0;
  for (const int query : problem.queries_of[filter]) edges += std::ssize(problem.filters_of[query]);
  return edges;
}

EdgeCounts::EdgeCounts(const Problem& problem)
    : filters_of_(problem.filters_of), stride_(padded(problem.filter_count())) {
  const std::size_t cells = problem.queries.size() * stride_;
  if (cells > kMostCells || cells > kMostCellsForAnEdge * filters_of_.total()) return;
  for (int filter = 0; filter < problem.filter_count(); ++filter) {
    if (all_edges(problem, filter) > std::numeric_limits<std::int16_t>::max()) return;
  }
  masks_.resize(cells);
  for (int query = 0; query < problem.query_count(); ++query) {
    for (const int filter : filters_of_[query]) masks_[query * stride_ + filter] = -1;
  }
}

void EdgeCounts::subtract(std::span<const EdgeLoss> losses, std::int32_t* open_queries,
                          std::int32_t* open_edges) const {
  if (losses.empty()) return;
  if (!masks_.empty()) {
    if (losses.size() == 1 && losses[0].queries == 0 && losses[0].edges == 1)
      return subtract_one_edge(masks_.data() + losses[0].query * stride_, stride_, open_edges);
    return subtract_rows(losses, masks_.data(), stride_, open_queries, open_edges);
  }
  for (const EdgeLoss loss : losses) {
    const std::span<const int> members = filters_of_[loss.query];
    __builtin_prefetch(members.data());
    __builtin_prefetch(members.data() + members.size());
  }
  for (const EdgeLoss loss : losses) {
    for (const int member : filters_of_[loss.query]) {
      open_queries[member] -= loss.queries;
      open_edges[member] -= loss.edges;
    }
  }
}

}  // namespace riffle::host

// The arrays of a residual graph. They lie in two blocks, so that an item starts with two copies.
#pragma once

#include <algorithm>
#include <boost/core/noncopyable.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/edge_counts.hpp"

namespace riffle::host {

class GraphArrays : boost::noncopyable {
  std::vector<std::uint8_t> bytes_;
  std::vector<std::int32_t> counts_;

 public:
  /// All zero.
  explicit GraphArrays(const Problem& problem) {
    const std::size_t filters = problem.filters.size();
    const std::size_t queries = problem.queries.size();
    const std::size_t padded = EdgeCounts::padded(problem.filter_count());
    lay_out(bytes_, {{&outcome, filters},
                     {&answer, queries},
                     {&tainted, queries},
                     {&shown, problem.has_formulas ? filters : 0},
                     {&edge_is_open, problem.has_formulas ? problem.filters_of.total() : 0}});
    lay_out(counts_, {{&open_queries, padded},
                      {&open_edges, padded},
                      {&unmet_guards, filters},
                      {&pending_filters, queries}});
  }

  /// From those of the same problem.
  void copy(const GraphArrays& other) {
    std::ranges::copy(other.bytes_, bytes_.begin());
    std::ranges::copy(other.counts_, counts_.begin());
  }

  std::span<std::uint8_t> outcome;
  std::span<std::int32_t> open_queries;
  std::span<std::int32_t> open_edges;
  std::span<std::int32_t> unmet_guards;
  std::span<std::uint8_t> answer;
  std::span<std::uint8_t> tainted;  ///< the query has a filter that ended in error
  std::span<std::int32_t> pending_filters;
  // Only with formulas.
  std::span<std::uint8_t> shown;         ///< the outcomes as strategies see them
  std::span<std::uint8_t> edge_is_open;  ///< in the order of Problem::filters_of

 private:
  template <class T>
  static void lay_out(std::vector<T>& block,
                      std::initializer_list<std::pair<std::span<T>*, std::size_t>> parts) {
    for (const auto& [part, size] : parts) block.resize(block.size() + size);
    std::span<T> rest = block;
    for (const auto& [part, size] : parts) {
      *part = rest.first(size);
      rest = rest.subspan(size);
    }
  }
};

}  // namespace riffle::host

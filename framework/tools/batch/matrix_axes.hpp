// The syntax of [matrix]: axes, ranges, paired axes and exclusions.
#pragma once

#include <map>

#include "batch/matrix.hpp"

namespace riffle::host {

inline constexpr std::int64_t kMostMatrixCells = 100'000;  ///< before exclusions; see docs/batch.md

/// By an axis's index, the values that it matches. It drops the cells that match on every axis.
using Exclusion = std::map<std::size_t, std::vector<Node>>;

/// In the written order.
std::vector<Axis> read_axes(const Node& matrix);
std::vector<Exclusion> read_exclusions(const Node& matrix, const std::vector<Axis>& axes);

/// The cells that no exclusion drops, each once. Refuses a product above kMostMatrixCells.
std::vector<Coordinates> list_cells(const std::vector<Axis>& axes,
                                    const std::vector<Exclusion>& exclusions,
                                    const Location& where);

}  // namespace riffle::host

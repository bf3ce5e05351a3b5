// The syntax of [matrix]: axes, ranges, paired axes and exclusions.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "support/node.hpp"

namespace riffle::host {

inline constexpr std::int64_t kMostMatrixCells = 100'000;  ///< before exclusions; see docs/batch.md

struct Axis {
  std::string key;  ///< dotted
  std::vector<std::string> path;
  std::vector<Node> values;
  Location where;
  int dimension = 0;  ///< paired axes share one
};

/// For each axis, an index into its values.
using Coordinates = std::vector<std::size_t>;

/// By an axis's index, the values that it matches. It drops the cells that match on every axis.
using Exclusion = std::map<std::size_t, std::vector<Node>>;

/// "strategy.ROLE.LABEL" if the path is that of a key within such an instance, else empty.
std::string instance_in(const std::vector<std::string>& path);
/// Those that a cell's strategy has.
using InstancesOf = std::function<std::set<std::string>(const Coordinates&)>;

/// In the written order.
std::vector<Axis> read_axes(const Node& matrix);
std::vector<Exclusion> read_exclusions(const Node& matrix, const std::vector<Axis>& axes);

/// The cells that no exclusion drops, each once. Where there would be more than kMostMatrixCells,
/// one cell stands for all that differ only on axes that they skip; more than that are refused.
std::vector<Coordinates> list_cells(const std::vector<Axis>& axes,
                                    const std::vector<Exclusion>& exclusions, const Location& where,
                                    const InstancesOf& instances_of);

}  // namespace riffle::host

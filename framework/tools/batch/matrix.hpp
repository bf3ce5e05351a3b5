// An experiment file's [matrix]: its axes, the cells of their product, and each cell's experiment.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "batch/matrix_axes.hpp"
#include "experiment/experiment.hpp"
#include "experiment/strategies.hpp"

namespace riffle::host {

struct ResolvedCell {
  Experiment experiment;
  /// For each axis, whether it names an instance that this cell's strategy lacks.
  std::vector<bool> passed_over;
};

class Matrix {
 public:
  /// A file without a [matrix] has one cell. An override of an axis's key fixes that axis at the
  /// value, and one of `matrix.KEY` replaces or adds an axis.
  Matrix(Node file, const std::vector<Override>& overrides, Registry& registry);

  const std::vector<Axis>& axes() const { return axes_; }
  /// Without the excluded ones. The last axis moves fastest.
  const std::vector<Coordinates>& cells() const { return cells_; }

  /// That of the experiment's file, without links.
  std::filesystem::path folder() const;

  ResolvedCell resolve(const Coordinates& cell) const;
  /// `strategy = "na", seed = 3`
  std::string describe(const Coordinates& cell) const;

 private:
  std::vector<Override> overrides_of(const Coordinates& cell) const;
  std::set<std::string> instances_of(const std::vector<Override>& changes) const;
  void check_instances(std::set<std::string> known) const;

  Node file_;
  Registry& registry_;
  Strategies strategies_;
  std::vector<Override> fixed_;
  std::vector<Axis> axes_;
  std::vector<Coordinates> cells_;
};

}  // namespace riffle::host

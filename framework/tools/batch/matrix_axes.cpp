#include "batch/matrix_axes.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <set>
#include <utility>

#include "experiment/overrides.hpp"
#include "support/quoting.hpp"

namespace riffle::host {
namespace {

using Path = std::vector<std::string>;
using Kind = Node::Kind;

/// A quoted key with dots in it stands for several parts.
Path extended(Path path, const Node& entry) {
  const bool dotted = entry.key.find('.') != std::string::npos;
  for (std::string& part : dotted ? parse_key(entry.key, entry.where) : Path{entry.key})
    path.push_back(std::move(part));
  return path;
}

std::string dotted(const Path& path) {
  std::string key;
  for (const std::string& part : path) key += (key.empty() ? "" : ".") + toml_key(part);
  return key;
}

[[noreturn]] void refuse_size(const Location& where, double cells) {
  throw InputError(where, fmt::format("a matrix may have at most {} cells, and this one would have "
                                      "{:.0f} or more; shorten an axis, or split the experiment",
                                      kMostMatrixCells, cells));
}

bool is_range(const Node& table) {
  return std::ranges::any_of(table.children, [](const Node& entry) {
    return (entry.key == "from" || entry.key == "to") && entry.children.empty();
  });
}

std::vector<Node> read_range(const Node& range) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  range.allow_only({"from", "to", "step"}, "a range");
  const Node* from = range.find("from");
  const Node* to = range.find("to");
  if (from == nullptr || to == nullptr) range.refuse("a range such as { from = 1, to = 20 }");
  if (!from->is(Kind::Integer)) from->refuse("a whole number (list other values one by one)");
  const auto first = static_cast<std::uint64_t>(from->integer);
  const auto last = static_cast<std::uint64_t>(to->as_integer(from->integer, kLargest));
  const Node* given_step = range.find("step");
  const std::uint64_t step = given_step != nullptr ? given_step->as_integer(1, kLargest) : 1;
  const std::uint64_t steps = (last - first) / step;
  if (steps >= kMostMatrixCells) refuse_size(range.where, static_cast<double>(steps) + 1);

  std::vector<Node> values(steps + 1, *from);
  for (std::uint64_t i = 0; i <= steps; ++i)
    values[i].integer = static_cast<std::int64_t>(first + i * step);
  return values;
}

/// Adds the axis that the entry is, or those that it holds.
void collect_axes(const Node& entry, const Path& parent, std::vector<Axis>& axes) {
  const Path path = extended(parent, entry);
  const bool is_table = entry.is(Kind::Table);
  if (is_table && !is_range(entry) && !entry.children.empty()) {
    for (const Node& child : entry.children) collect_axes(child, path, axes);
    return;
  }
  if (entry.children.empty())
    entry.refuse("a list of at least one value, or a range such as { from = 1, to = 20 }");
  if (path[0] == "matrix") throw InputError(entry.where, "a matrix cannot vary itself");
  axes.push_back({dotted(path), path, is_table ? read_range(entry) : entry.children, entry.where});
}

const std::vector<Node>& tables_of(const Node& entry) {
  const auto filled = [](const Node& table) {
    return table.is(Kind::Table) && !table.children.empty();
  };
  if (!entry.is(Kind::List) || !std::ranges::all_of(entry.children, filled))
    entry.refuse(fmt::format("tables with keys in them, each headed [[matrix.{}]]", entry.key));
  return entry.children;
}

std::vector<Axis> read_paired(const Node& table) {
  std::vector<Axis> axes;
  for (const Node& entry : table.children) collect_axes(entry, {}, axes);
  for (const Axis& axis : axes) {
    if (axis.values.size() == axes[0].values.size()) continue;
    throw InputError(axis.where,
                     fmt::format("\"{}\" has {} values, but is paired with \"{}\", which has {}; "
                                 "make them equally long",
                                 axis.key, axis.values.size(), axes[0].key, axes[0].values.size()));
  }
  return axes;
}

/// 1 is 1.0, the order of a table's keys does not count, and a name stands for a table that has it.
bool matches(const Node& wanted, const Node& value) {
  if (const Node* name = value.find("name"); name != nullptr && wanted.is(Kind::Text))
    return matches(wanted, *name);
  if (wanted.is(Kind::Integer) && value.is(Kind::Real))
    return static_cast<double>(wanted.integer) == value.real;
  if (wanted.is(Kind::Real) && value.is(Kind::Integer)) return matches(value, wanted);
  if (wanted.kind != value.kind || wanted.children.size() != value.children.size()) return false;
  if (wanted.is(Kind::List)) return std::ranges::equal(wanted.children, value.children, matches);
  return wanted.integer == value.integer && wanted.real == value.real &&
         wanted.text == value.text && std::ranges::all_of(wanted.children, [&](const Node& entry) {
           const Node* other = value.find(entry.key);
           return other != nullptr && matches(entry, *other);
         });
}

/// One of the axis's values, or a list of them.
std::vector<Node> read_excluded_values(const Node& entry, const Axis& axis) {
  const auto on_axis = [&](const Node& wanted) {
    return std::ranges::any_of(axis.values,
                               [&](const Node& value) { return matches(wanted, value); });
  };
  const bool several = entry.is(Kind::List) && !entry.children.empty() && !on_axis(entry);
  std::vector<Node> values = several ? entry.children : std::vector{entry};
  for (const Node& value : values) {
    // An axis from the command line may well lack what the file excludes.
    if (on_axis(value) || axis.values.back().where.source != entry.where.source) continue;
    std::vector<std::string> known;
    known.reserve(axis.values.size());
    for (const Node& other : axis.values)
      known.push_back(other.is(Kind::Text) ? other.text : other.to_inline());
    throw InputError(entry.where,
                     fmt::format("the axis \"{}\" has no value {} to exclude; {}", axis.key,
                                 value.to_inline(), suggest(value.text, known)));
  }
  return values;
}

void collect_excluded(const Node& entry, const Path& parent, const std::vector<Axis>& axes,
                      Exclusion& exclusion) {
  const Path path = extended(parent, entry);
  const auto axis = std::ranges::find(axes, path, &Axis::path);
  const bool leads_to_axis = std::ranges::any_of(axes, [&](const Axis& other) {
    if (other.path.size() <= path.size() || !entry.is(Kind::Table)) return false;
    return std::equal(path.begin(), path.end(), other.path.begin()) &&
           entry.find(other.path[path.size()]) != nullptr;
  });
  if (axis != axes.end() && !leads_to_axis) {
    exclusion[axis - axes.begin()] = read_excluded_values(entry, *axis);
  } else if (entry.is(Kind::Table) && !entry.children.empty()) {
    for (const Node& child : entry.children) collect_excluded(child, path, axes, exclusion);
  } else {
    std::vector<std::string> keys(axes.size());
    std::ranges::transform(axes, keys.begin(), &Axis::key);
    throw InputError(entry.where, fmt::format("there is no axis \"{}\" to exclude by; {}",
                                              dotted(path), suggest(dotted(path), keys)));
  }
}

bool is_among(const Node& value, const std::vector<Node>& wanted) {
  return std::ranges::any_of(wanted, [&](const Node& one) { return matches(one, value); });
}

/// By dimension.
using Positions = std::map<int, std::vector<std::size_t>>;

/// Those that do not repeat an earlier one's values.
Positions distinct_positions(const std::vector<Axis>& axes) {
  std::map<int, std::vector<std::string>> spelled;
  for (const Axis& axis : axes) {
    std::vector<std::string>& rows = spelled[axis.dimension];
    rows.resize(axis.values.size());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] += axis.values[i].to_inline() + ",";
  }
  Positions positions;
  for (const auto& [dimension, rows] : spelled) {
    std::set<std::string_view> seen;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (seen.insert(rows[i]).second) positions[dimension].push_back(i);
    }
  }
  return positions;
}

double size_of(const Positions& positions) {
  double product = 1;
  for (const auto& [dimension, along] : positions) product *= static_cast<double>(along.size());
  return product;
}

/// In any other dimension, the cells are where `start` is.
std::vector<Coordinates> product_of(const std::vector<Axis>& axes, const Positions& positions,
                                    const Coordinates& start) {
  std::vector<Coordinates> cells{start};
  for (const auto& [dimension, along] : positions) {
    for (Coordinates& cell : std::exchange(cells, {})) {
      for (const std::size_t position : along) {
        for (std::size_t a = 0; a < axes.size(); ++a) {
          if (axes[a].dimension == dimension) cell[a] = position;
        }
        cells.push_back(cell);
      }
    }
  }
  return cells;
}

/// What a cell that skips the dimension needs of it: one position that no exclusion names. If they
/// name them all, it needs all.
std::vector<std::size_t> stand_ins(const std::vector<Axis>& axes, int dimension,
                                   const std::vector<std::size_t>& along,
                                   const std::vector<Exclusion>& exclusions) {
  const auto found = std::ranges::find_if(along, [&](std::size_t position) {
    return std::ranges::none_of(exclusions | std::views::join, [&](const auto& condition) {
      const Axis& axis = axes[condition.first];
      return axis.dimension == dimension && is_among(axis.values[position], condition.second);
    });
  });
  return found != along.end() ? std::vector{*found} : along;
}

std::vector<Coordinates> without_skipped(const std::vector<Axis>& axes, const Positions& positions,
                                         const std::vector<Exclusion>& exclusions,
                                         const Location& where, const InstancesOf& instances_of) {
  Positions of_strategy;  // the dimensions that decide which instances there are
  Positions skipping;     // the others, in a cell that has no instance
  for (const auto& [dimension, along] : positions)
    skipping[dimension] = stand_ins(axes, dimension, along, exclusions);
  for (const Axis& axis : axes) {
    if (!instance_in(axis.path).empty()) continue;
    (axis.path[0] == "strategy" ? of_strategy : skipping)[axis.dimension] =
        positions.at(axis.dimension);
  }
  for (const auto& [dimension, along] : of_strategy) skipping.erase(dimension);
  const double fewest = size_of(of_strategy) * size_of(skipping);
  if (fewest > kMostMatrixCells) refuse_size(where, fewest);

  std::vector<Coordinates> cells;
  for (const Coordinates& strategy : product_of(axes, of_strategy, Coordinates(axes.size()))) {
    const std::set<std::string> instances = instances_of(strategy);
    Positions own = skipping;
    for (const Axis& axis : axes) {
      if (own.contains(axis.dimension) && instances.contains(instance_in(axis.path)))
        own[axis.dimension] = positions.at(axis.dimension);
    }
    const double total = static_cast<double>(cells.size()) + size_of(own);
    if (total > kMostMatrixCells) refuse_size(where, total);
    std::ranges::move(product_of(axes, own, strategy), std::back_inserter(cells));
  }
  std::ranges::sort(cells);
  return cells;
}

}  // namespace

std::string instance_in(const Path& path) {
  if (path.size() < 4 || path[0] != "strategy") return "";
  return fmt::format("strategy.{}.{}", path[1], path[2]);
}

std::vector<Axis> read_axes(const Node& matrix) {
  std::vector<Axis> axes;
  int dimension = 0;
  const auto add_dimension = [&](std::vector<Axis> together) {
    for (Axis& axis : together) {
      const auto twin = std::ranges::find(axes, axis.path, &Axis::path);
      if (twin != axes.end() && twin->where.source == axis.where.source)
        throw InputError(axis.where, fmt::format("\"{}\" is an axis twice; remove one", axis.key));
      if (twin != axes.end()) axes.erase(twin);  // The command line replaces the file's.
      axis.dimension = dimension;
      axes.push_back(std::move(axis));
    }
    ++dimension;
  };
  for (const Node& entry : matrix.as_table().children) {
    if (entry.key == "paired") {
      for (const Node& table : tables_of(entry)) add_dimension(read_paired(table));
    } else if (entry.key != "exclude") {
      std::vector<Axis> found;
      collect_axes(entry, {}, found);
      for (Axis& axis : found) add_dimension({std::move(axis)});
    }
  }
  return axes;
}

std::vector<Exclusion> read_exclusions(const Node& matrix, const std::vector<Axis>& axes) {
  std::vector<Exclusion> exclusions;
  const Node* tables = matrix.find("exclude");
  if (tables == nullptr) return exclusions;
  for (const Node& table : tables_of(*tables)) {
    Exclusion& exclusion = exclusions.emplace_back();
    for (const Node& entry : table.children) collect_excluded(entry, {}, axes, exclusion);
  }
  return exclusions;
}

std::vector<Coordinates> list_cells(const std::vector<Axis>& axes,
                                    const std::vector<Exclusion>& exclusions, const Location& where,
                                    const InstancesOf& instances_of) {
  const Positions positions = distinct_positions(axes);
  std::vector<Coordinates> cells =
      size_of(positions) <= kMostMatrixCells
          ? product_of(axes, positions, Coordinates(axes.size()))
          : without_skipped(axes, positions, exclusions, where, instances_of);
  for (const Exclusion& exclusion : exclusions) {
    std::erase_if(cells, [&](const Coordinates& cell) {
      return std::ranges::all_of(exclusion, [&](const auto& condition) {
        return is_among(axes[condition.first].values[cell[condition.first]], condition.second);
      });
    });
  }
  if (cells.empty()) throw InputError(where, "every cell is excluded; remove an exclusion");
  return cells;
}

}  // namespace riffle::host

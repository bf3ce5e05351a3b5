#include "batch/matrix.hpp"

#include <algorithm>

namespace riffle::host {
namespace {

using Path = std::vector<std::string>;

void add_instances(const Node& entry, const std::string& role, std::set<std::string>& instances) {
  if (entry.is(Node::Kind::List)) {
    for (const Node& member : entry.children) add_instances(member, role, instances);
  } else if (const std::string label = label_of(entry); !label.empty()) {
    instances.insert(fmt::format("strategy.{}.{}", role, label));
  }
}

}  // namespace

Matrix::Matrix(Node file, const std::vector<Override>& overrides, Registry& registry)
    : file_(std::move(file)), registry_(registry), strategies_(registry) {
  for (const Override& change : overrides) {
    if (change.path[0] == "matrix") apply_override(file_, change);
  }
  const Node matrix = file_.find("matrix") != nullptr ? *file_.find("matrix") : Node();
  file_.erase("matrix");
  axes_ = read_axes(matrix);
  const std::vector<Exclusion> exclusions = read_exclusions(matrix, axes_);

  // The instances of the strategies that the command line sets aside are still no typing mistakes.
  std::set<std::string> set_aside;
  for (const Override& change : overrides) {
    const auto axis = std::ranges::find(axes_, change.path, &Axis::path);
    if (change.path == Path{"strategy"} && axis == axes_.end()) set_aside.merge(instances_of({}));
    if (axis != axes_.end()) {
      for (Node& value : axis->values) {
        if (change.path == Path{"strategy"}) set_aside.merge(instances_of({{change.path, value}}));
        value = change.value;
      }
    } else if (change.path[0] != "matrix") {
      fixed_.push_back(change);
    }
  }
  cells_ = list_cells(axes_, exclusions, matrix.where,
                      [&](const Coordinates& cell) { return instances_of(overrides_of(cell)); });
  check_instances(std::move(set_aside));
}

/// Wholes come before their parts, so that an axis can reach into another's value.
std::vector<Override> Matrix::overrides_of(const Coordinates& cell) const {
  std::vector<Override> changes = fixed_;
  for (std::size_t a = 0; a < axes_.size(); ++a)
    changes.push_back({axes_[a].path, axes_[a].values[cell[a]]});
  std::ranges::stable_sort(changes, {}, [](const Override& change) { return change.path.size(); });
  return changes;
}

std::set<std::string> Matrix::instances_of(const std::vector<Override>& changes) const {
  Node holder;
  const auto expand = [&] { holder.set("strategy", strategies_.expand(holder.find("strategy"))); };
  if (const Node* written = file_.find("strategy")) holder.set("strategy", *written);
  for (const Override& change : changes) {
    if (change.path[0] != "strategy" || !instance_in(change.path).empty()) continue;
    if (change.path.size() > 1) expand();
    apply_override(holder, change);
  }
  expand();
  std::set<std::string> instances;
  for (const Node& role : holder.children[0].children) add_instances(role, role.key, instances);
  return instances;
}

/// A key may miss the strategies of some cells, but one that misses them all is a mistake.
void Matrix::check_instances(std::set<std::string> known) const {
  for (const Override& change : overrides_of(cells_.front())) {
    const std::string instance = instance_in(change.path);
    if (instance.empty()) continue;
    for (auto cell = cells_.begin(); cell != cells_.end() && !known.contains(instance); ++cell)
      known.merge(instances_of(overrides_of(*cell)));
    if (known.contains(instance)) continue;
    throw InputError(change.value.where,
                     fmt::format("no cell's strategy has the instance \"{}\"; {}", instance,
                                 suggest(instance, {known.begin(), known.end()})));
  }
}

ResolvedCell Matrix::resolve(const Coordinates& cell) const {
  std::vector<Override> changes = overrides_of(cell);
  const std::set<std::string> instances = instances_of(changes);
  const auto misses = [&](const Path& path) {
    const std::string instance = instance_in(path);
    return !instance.empty() && !instances.contains(instance);
  };
  std::erase_if(changes, [&](const Override& change) { return misses(change.path); });
  ResolvedCell resolved{resolve_experiment(file_, changes, registry_), {}};
  for (const Axis& axis : axes_) resolved.passed_over.push_back(misses(axis.path));
  return resolved;
}

std::filesystem::path Matrix::folder() const {
  return std::filesystem::canonical(std::filesystem::absolute(file_.where.source->folder / "."));
}

std::string Matrix::describe(const Coordinates& cell) const {
  std::string text;
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    text += fmt::format("{}{} = {}", a == 0 ? "" : ", ", axes_[a].key,
                        axes_[a].values[cell[a]].to_inline());
  }
  return text;
}

}  // namespace riffle::host

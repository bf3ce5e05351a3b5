// Problem::link: checks the guards and formulas, and derives the lists that the engine walks.
#include <algorithm>

#include "engine/query_trees.hpp"
#include "support/limits.hpp"

namespace riffle::host {
namespace {

/// Also bounds the depth of every recursion over guards.
class GuardCheck {
 public:
  explicit GuardCheck(const std::vector<Filter>& filters)
      : filters_(filters), height_(filters.size()) {
    for (int filter = 0; filter < std::ssize(filters); ++filter) height(filter);
  }

 private:
  int height(int filter) {
    if (height_[filter] > 0) return height_[filter];
    if (const auto first = std::ranges::find(path_, filter); first != path_.end()) {
      std::string cycle;
      for (auto step = first; step != path_.end(); ++step)
        cycle += filters_[*step].name + " after ";
      throw InputError(filters_[filter].where,
                       fmt::format("the guards form a cycle ({}{}); remove one \"after\"", cycle,
                                   filters_[filter].name));
    }
    path_.push_back(filter);
    int tallest = 0;
    for (const int guard : filters_[filter].guards) {
      tallest = std::ssize(path_) > limits::kGuardDepth ? limits::kGuardDepth
                                                        : std::max(tallest, height(guard));
    }
    path_.pop_back();
    if (tallest >= limits::kGuardDepth) {
      throw InputError(filters_[filter].where,
                       fmt::format("a chain of guards may have at most {} filters; shorten it",
                                   limits::kGuardDepth));
    }
    return height_[filter] = tallest + 1;
  }

  const std::vector<Filter>& filters_;
  std::vector<int> height_;
  std::vector<int> path_;
};

void drop_repeats(std::vector<std::int32_t>& indices) {
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

}  // namespace

void Problem::link() {
  std::vector<std::vector<std::int32_t>> guards;
  std::vector<std::vector<std::int32_t>> needs;
  for (Filter& filter : filters) {
    drop_repeats(filter.guards);
    drop_repeats(filter.features);
    guards.push_back(filter.guards);
    needs.push_back(filter.features);
  }
  const GuardCheck check(filters);
  guards_of = Lists(guards);
  guarded_by = guards_of.inverted(filter_count());
  features_of = Lists(needs);

  const std::vector<std::vector<riffle_term>> trees = compile_formulas(*this);
  has_spans = std::ranges::any_of(queries, &Query::comes_or_goes);

  std::vector<std::vector<std::int32_t>> members(queries.size());
  std::vector<int> last_query(filters.size(), RIFFLE_NONE);
  std::int64_t edges = 0;
  const auto add = [&](const auto& self, int query, int filter) -> void {
    if (last_query[filter] == query) return;
    last_query[filter] = query;
    for (const int guard : guards_of[filter]) self(self, query, guard);
    members[query].push_back(filter);
    if (++edges > limits::kEdges) {
      throw InputError(
          filters[filter].where,
          fmt::format("the queries may hold at most {} filters in all; use fewer", limits::kEdges));
    }
  };
  for (int query = 0; query < query_count(); ++query) {
    for (const int filter : queries[query].filters) add(add, query, filter);
  }
  filters_of = Lists(members);
  queries_of = filters_of.inverted(filter_count());

  for (int query = 0; query < query_count(); ++query) {
    first_term.push_back(static_cast<std::int32_t>(terms.size()));
    terms.insert(terms.end(), trees[query].begin(), trees[query].end());
    has_formulas = has_formulas || !trees[query].empty();
    if (!trees[query].empty()) continue;
    const auto count = static_cast<std::int32_t>(members[query].size());
    if (count != 1) terms.push_back({RIFFLE_NONE, count, count, count + 1});
    for (const int filter : members[query]) terms.push_back({filter, RIFFLE_TRUE, 0, 1});
  }
}

}  // namespace riffle::host

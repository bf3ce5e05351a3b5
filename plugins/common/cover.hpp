// A set of filters that touches every open query, and a local search for a cheaper one. The search
// weighs queries: one that stays uncovered grows heavier, until covering it is worth a swap. Every
// step is local, so its time does not grow with the number of filters.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <ranges>
#include <riffle/run.hpp>
#include <span>
#include <utility>
#include <vector>

namespace riffle::common {

/// A set of small integers, with constant-time changes.
class IndexSet {
 public:
  explicit IndexSet(int capacity) : place_(capacity, kNone) { values_.reserve(capacity); }

  bool contains(int value) const { return place_[value] != kNone; }
  std::span<const int> values() const { return values_; }
  /// At most `count` values, mostly those added last.
  std::span<const int> latest(std::size_t count) const {
    return values().last(std::min(count, values_.size()));
  }
  bool empty() const { return values_.empty(); }

  void insert(int value) {
    place_[value] = static_cast<int>(values_.size());
    values_.push_back(value);
  }
  void erase(int value) {
    values_[place_[value]] = values_.back();
    place_[values_.back()] = place_[value];
    place_[value] = kNone;
    values_.pop_back();
  }
  void clear() {
    for (const int value : values_) place_[value] = kNone;
    values_.clear();
  }

 private:
  std::vector<int> values_;
  std::vector<int> place_;
};

class Cover {
 public:
  /// `yield` is 1 / price of each filter, and 0 for one that may not be used. It is read at every
  /// search, and every open query needs a filter with a positive yield.
  Cover(Run& run, std::span<const double> yield)
      : run_(run),
        yield_(yield),
        rows_(run.query_count()),
        columns_(run.filter_count()),
        gain_(run.filter_count()),
        members_(run.filter_count()),
        uncovered_(run.query_count()),
        strayed_(run.filter_count()),
        alone_(run.query_count()),
        shared_(run.query_count()) {}

  /// Empties the cover. `weight_of(query)` says how hard it is to cover; 0 if it need not be.
  template <class Weight>
  void reset(Weight weight_of) {
    members_.clear();
    uncovered_.clear();
    for (int query = 0; query < std::ssize(rows_); ++query) {
      const double weight = weight_of(query);
      rows_[query] = {weight > 0 ? 0 : kClosed, 0, weight, weight * kGrowth};
      if (weight > 0) uncovered_.insert(query);
    }
  }

  const IndexSet& members() const { return members_; }
  bool complete() const { return uncovered_.empty(); }
  /// How many queries no other member covers.
  int sole_queries(int member) const { return columns_[member].sole; }

  void add(int filter) {
    members_.insert(filter);
    Column& column = columns_[filter] = {0, 0, columns_[filter].stays, ++clock_};
    rivals_.clear();
    const auto [alone, shared] = count(filter, 1);
    for (const int query : alone) {
      uncovered_.erase(query);
      column.own(rows_[query], 1);
    }
    for (const int query : shared) {
      const int rival = rows_[query].owner ^ filter;
      columns_[rival].own(rows_[query], -1);
      rivals_.push_back(rival);
    }
  }

  void remove(int filter) {
    members_.erase(filter);
    columns_[filter].moved = ++clock_;
    const auto [alone, shared] = count(filter, -1);
    for (const int query : alone) uncovered_.insert(query);
    for (const int query : shared) columns_[rows_[query].owner].own(rows_[query], 1);
  }

  /// The query no longer needs covering.
  void close(int query) {
    Row& row = rows_[query];
    if (row.count == 0) uncovered_.erase(query);
    if (row.count == 1) columns_[row.owner].own(row, -1);
    row.count = kClosed;
  }

  /// Completes the cover greedily.
  void repair() {
    while (!complete()) add(best_addition(false));
  }

  /// Changes to another cover, and completes it.
  void adopt(std::span<const int> other) {
    change_to(other);
    keep();
  }

  /// The same, if that is cheaper than this complete one.
  void consider(std::span<const int> other) {
    keep();
    change_to(other);
    if (excess_ < 0) keep();
    undo();
  }

  /// Leaves the cheapest cover that so many steps find, starting from this complete one.
  void search(std::int64_t steps) {
    keep();
    for (std::int64_t step = 0; step < steps; ++step) {
      int added = kNone;
      if (!complete()) flip(added = best_addition(true));
      // Only covers that would beat the best are visited.
      while ((excess_ > -tolerance_ || complete()) && !members_.empty()) {
        if (complete() && excess_ <= -tolerance_) keep();
        flip(best_removal(added));
      }
      for (const int query : uncovered_.latest(kSample)) rows_[query].weight += rows_[query].growth;
    }
    undo();
  }

 private:
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};
  static constexpr int kClosed = 1 << 30;
  static constexpr std::size_t kSample = 32;  ///< the most queries or members that a step compares
  static constexpr double kGrowth = 0.4;  ///< of a query's first weight, for each step uncovered
  static constexpr int kTabu = 10;        ///< moves before a filter that left may return

  struct Row {
    int count;  ///< of members in the query
    int owner;  ///< the XOR of those members, and so the member itself if it is alone
    double weight;
    double growth;
  };
  struct Column {
    double loss;  ///< the weight of the queries that only this member covers
    int sole;
    bool stays;  ///< while the cover changes to another
    std::int64_t moved;

    void own(const Row& row, int sign) {
      loss += sign * row.weight;
      sole += sign;
    }
  };

  /// Counts the filter in or out of its queries. Returns those that have no other member, and those
  /// that have one. It has no branch, since which they are is as good as random.
  std::pair<std::span<const int>, std::span<const int>> count(int filter, int step) {
    int* alone = alone_.data();
    int* shared = shared_.data();
    Row* rows = rows_.data();
    for (const int query : run_.queries_of(filter)) {
      Row& row = rows[query];
      const int others = row.count + std::min(step, 0);
      row.count += step;
      row.owner ^= filter;
      *alone = *shared = query;
      alone += others == 0 ? 1 : 0;
      shared += others == 1 ? 1 : 0;
    }
    return {{alone_.data(), alone}, {shared_.data(), shared}};
  }

  void change_to(std::span<const int> other) {
    for (const int filter : other) {
      columns_[filter].stays = true;
      if (!members_.contains(filter) && yield_[filter] > 0 && run_.open_queries(filter) > 0)
        flip(filter);
    }
    for (auto at = members_.values().size(); at-- > 0;) {
      if (const int member = members_.values()[at]; !columns_[member].stays) flip(member);
    }
    for (const int filter : other) columns_[filter].stays = false;
    while (!complete()) flip(best_addition(false));
  }

  void toggle(int filter) { members_.contains(filter) ? remove(filter) : add(filter); }
  void flip(int filter) {
    const double price = 1 / yield_[filter];
    excess_ += members_.contains(filter) ? -price : price;
    tolerance_ = std::max(tolerance_, price * 1e-9);
    toggle(filter);
    strayed_.contains(filter) ? strayed_.erase(filter) : strayed_.insert(filter);
  }
  void undo() {
    for (const int filter : std::views::reverse(strayed_.values())) toggle(filter);
    strayed_.clear();
  }
  void keep() {
    strayed_.clear();
    excess_ = 0;
    tolerance_ = std::numeric_limits<double>::min();
  }

  /// A score in the upper half of a word, so that one comparison, with no branch, finds the best
  /// score and the filter in the lower half.
  static std::uint64_t ranked(float score) {
    return std::uint64_t{std::bit_cast<std::uint32_t>(score)} << 32;
  }

  /// The filter that covers most weight for its price. A search takes it from one query, drawn at
  /// random, and passes over those that have just left.
  int best_addition(bool searching) {
    const std::span<const int> queries = uncovered_.latest(kSample);
    const std::span<const int> offering =
        searching ? queries.subspan(((run_.random().bits() >> 32) * queries.size()) >> 32, 1)
                  : queries;
    for (const int query : offering) {
      for (const int filter : run_.filters_of(query)) gain_[filter] = 0;
    }
    for (const int query : queries) {
      const double weight = rows_[query].weight;
      for (const int filter : run_.filters_of(query)) gain_[filter] += weight;
    }
    std::uint64_t best = 0;
    const std::int64_t recent = searching ? clock_ - kTabu : clock_;
    for (const int query : offering) {
      for (const int filter : run_.filters_of(query)) {
        const auto score = static_cast<float>(gain_[filter] * yield_[filter]);
        const std::uint64_t allowed = columns_[filter].moved > recent ? 0 : kAll;
        const std::uint64_t usable = yield_[filter] > 0 ? kAll : 0;
        best = std::max(best,
                        ((ranked(score) & allowed) | ~static_cast<std::uint32_t>(filter)) & usable);
      }
    }
    return static_cast<int>(~best);
  }

  /// The member that loses least weight for its price; `spared` only if there is no other.
  int best_removal(int spared) {
    std::uint64_t best = kAll;
    const auto compare = [&](int filter) {
      const auto score = static_cast<float>(std::abs(columns_[filter].loss) * yield_[filter]);
      best = std::min(best, ranked(score) | filter | (filter == spared ? kAll : 0));
    };
    if (members_.values().size() > kSample) {
      for (const int rival : rivals_) {
        if (members_.contains(rival)) compare(rival);
      }
    }
    for (const int member : members_.latest(kSample)) compare(member);
    return best != kAll ? static_cast<int>(best) : spared;
  }

  Run& run_;
  std::span<const double> yield_;
  std::vector<Row> rows_;
  std::vector<Column> columns_;
  std::vector<double> gain_;
  IndexSet members_;
  IndexSet uncovered_;
  IndexSet strayed_;        ///< the filters in which it differs from the best cover
  std::vector<int> alone_;  ///< this and the next hold what count() returns
  std::vector<int> shared_;
  std::vector<int> rivals_;  ///< members that the last addition made less needed
  double excess_ = 0;        ///< the price now, less the best cover's
  double tolerance_ = 0;     ///< the rounding error in that
  std::int64_t clock_ = 0;
};

}  // namespace riffle::common

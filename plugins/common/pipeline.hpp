// One query's filters in an order that keeps each guard before what it guards.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace riffle::common {

/// A member is an index into the query's filters as written; a position is an index into the order.
class Pipeline {
 public:
  struct Member {
    int filter = 0;
    std::vector<int> guards{};  ///< earlier members
  };

  Pipeline(int query, std::vector<Member> members)
      : query_(query), members_(std::move(members)), order_(members_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    position_ = order_;
  }

  int query() const { return query_; }
  int size() const { return static_cast<int>(order_.size()); }
  const std::vector<int>& order() const { return order_; }
  int member_at(int position) const { return order_[position]; }
  int filter_at(int position) const { return filter_of(order_[position]); }
  int filter_of(int member) const { return members_[member].filter; }
  const std::vector<int>& guards_of(int member) const { return members_[member].guards; }

  /// Whether the filter at `from` has all its guards before `to`.
  bool may_move(int from, int to) const {
    return std::ranges::all_of(guards_of(order_[from]),
                               [&](int guard) { return position_[guard] < to; });
  }

  void swap(int first, int second) {
    std::swap(order_[first], order_[second]);
    position_[order_[first]] = first;
    position_[order_[second]] = second;
  }
  /// Moves a filter forward. Those that it passes keep their order.
  void promote(int from, int to) {
    for (; from > to; --from) swap(from, from - 1);
  }

  /// Of the filters from `to` on that may stand there, the position of the one with the highest
  /// score(member, to). Ties go to the earliest.
  template <class Score>
  int best_for(int to, Score score) const {
    int best = -1;
    double best_score = 0;
    for (int from = to; from < size(); ++from) {
      if (!may_move(from, to)) continue;
      const double value = score(order_[from], to);
      if (best < 0 || value > best_score) {
        best = from;
        best_score = value;
      }
    }
    return best;
  }
  /// By falling score(member, position), as far as the guards allow. Stable.
  template <class Score>
  void sort(Score score) {
    for (int to = 0; to < size(); ++to) promote(best_for(to, score), to);
  }

 private:
  int query_;
  std::vector<Member> members_;
  std::vector<int> order_;
  std::vector<int> position_;
};

/// Drops for each unit of cost. A free filter's is huge but finite, so free filters still compare.
inline double drop_rate(double drops, double cost) { return drops / std::max(cost, 1e-15); }

}  // namespace riffle::common

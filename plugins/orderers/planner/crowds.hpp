// Where items in flight wait for a call that has an overhead. If each takes its own best way, their
// batches go out part full, so an item joins the others where that is nearly as good.
#pragma once

#include <algorithm>
#include <cmath>
#include <common/overhead.hpp>
#include <riffle/run.hpp>
#include <vector>

namespace riffle::planner {

class Crowds {
 public:
  explicit Crowds(const Run& run) : run_(run), queues_(run.filter_count()) {
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      queues_[filter].has_overhead = run.in_flight() > 1 && common::has_overhead(run, filter);
    }
  }

  bool gather_at(int filter) const { return queues_[filter].has_overhead; }

  /// The filter that the item takes in place of its choice, or that.
  template <class Score>
  int redirect(int choice, Score score) const {
    if (!gather_at(choice)) return choice;
    int best = choice;
    double most = score(choice) * bonus(choice);
    for (const int filter : crowded_) {
      if (!run_.is_ready(filter) || score(filter) * bonus(filter) <= most) continue;
      best = filter;
      most = score(filter) * bonus(filter);
    }
    return best;
  }

  void join(int filter) {
    if (queues_[filter].has_overhead && queues_[filter].waiting++ == 0) crowded_.push_back(filter);
  }
  void leave(const Evaluation& evaluation) {
    Queue& queue = queues_[evaluation.filter];
    if (queue.waiting == 0) return;
    queue.least_paid = std::min(queue.least_paid, evaluation.own_cost);
    if (--queue.waiting == 0) std::erase(crowded_, evaluation.filter);
  }

 private:
  static constexpr double kBonusForWaste = 4;
  static constexpr double kMostBonus = 2;
  static constexpr double kHalfACrowd = 10;  ///< so many waiting items give half the bonus

  struct Queue {
    bool has_overhead = false;
    int waiting = 0;
    double least_paid = HUGE_VAL;  ///< for an item of a full batch
  };

  /// It grows with what part-full batches have cost.
  double bonus(int filter) const {
    const Queue& queue = queues_[filter];
    if (queue.waiting == 0) return 1;
    const double waste = std::max(run_.own_cost(filter) / queue.least_paid - 1, 0.0);
    return 1 + std::min(kBonusForWaste * waste, kMostBonus) * queue.waiting /
                   (queue.waiting + kHalfACrowd);
  }

  const Run& run_;
  std::vector<Queue> queues_;
  std::vector<int> crowded_;
};

}  // namespace riffle::planner

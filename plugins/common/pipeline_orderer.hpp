// How a policy for one conjunction runs on many queries: each query has an order of its own, the
// queries take their turns as written, and an outcome serves every query that has the filter.
#pragma once

#include <algorithm>
#include <common/pipeline.hpp>
#include <riffle/orderer.hpp>
#include <string>
#include <vector>

namespace riffle::common {

/// Adds to a filter's own cost the features that nothing before `position` has paid for.
inline double cost_at(const Run& run, const Pipeline& pipeline, int filter, int position,
                      double own_cost) {
  for (const int feature : run.features_of(filter)) {
    bool paid = false;
    for (int before = 0; before < position && !paid; ++before) {
      paid = std::ranges::count(run.features_of(pipeline.filter_at(before)), feature) > 0;
    }
    if (!paid) own_cost += run.feature_cost(feature);
  }
  return own_cost;
}

/// The best order for independent filters without guards or features: by (1 - s) / c.
template <class Selectivity>
void sort_by_rank(const Run& run, Pipeline& pipeline, Selectivity selectivity) {
  pipeline.sort([&](int member, int position) {
    const int filter = pipeline.filter_of(member);
    return drop_rate(1 - selectivity(filter),
                     cost_at(run, pipeline, filter, position, run.own_cost(filter)));
  });
}

class PipelineOrderer : public Orderer {
 public:
  void start(Run& run) override {
    orders_ = run.table({.name = "orders",
                         .description = "Each query's starting order, then each position changed",
                         .columns = {{"query", "A row of /queries", "", true},
                                     {"position", "In the query's order, from 0", "", true},
                                     {"filter", "The filter that now stands there", "", true}}});
    std::vector<int> member_of(run.filter_count());
    for (int query = 0; query < run.query_count(); ++query) {
      std::vector<Pipeline::Member> members;
      for (const int filter : run.filters_of(query)) {
        member_of[filter] = static_cast<int>(members.size());
        Pipeline::Member& member = members.emplace_back(Pipeline::Member{filter});
        for (const int guard : run.guards_of(filter)) member.guards.push_back(member_of[guard]);
      }
      Pipeline& pipeline = pipelines_.emplace_back(query, std::move(members));
      if (start_ == "rank") {
        sort_by_rank(run, pipeline, [&](int filter) { return run.selectivity(filter); });
      }
      logged_.emplace_back(pipeline.size(), kNone);
      log_order(run, pipeline);
    }
  }

  void item_begins(Run& run) override {
    query_ = position_ = 0;
    turns_[run].clear();
  }
  /// The item goes on in the orders as they are now.
  void item_resumes(Run& /*run*/) override { query_ = position_ = 0; }

  int pick(Run& run) override {
    const Pipeline& pipeline = pipelines_[first_open_query(run)];
    while (!run.is_pending(pipeline.filter_at(position_))) ++position_;
    turns_[run].push_back({query_, pipeline.member_at(position_)});
    return pipeline.filter_at(position_);
  }

 protected:
  int first_open_query(const Run& run) {
    for (; !run.is_open(query_); ++query_) position_ = 0;
    return query_;
  }

  /// Without this parameter, the queries start as written.
  void declare_start(Declaration& plugin) {
    start_ = "rank";
    plugin.param("start", start_, "The first order: by (1 - s) / c of the estimates, or as written")
        .one_of({"rank", "written"});
  }

  std::vector<Pipeline>& pipelines() { return pipelines_; }

  /// Calls visit(query, member, evaluation) for what each query asked for during this item.
  template <class Visit>
  void for_each_turn(const Run& run, Visit visit) const {
    const std::vector<Turn>& turns = turns_[run];
    auto turn = turns.begin();
    for (const Evaluation evaluation : run.evaluations()) {
      if (turn == turns.end()) return;
      if (evaluation.filter != pipelines_[turn->query].filter_of(turn->member)) continue;
      visit(turn->query, turn->member, evaluation);
      ++turn;
    }
  }

  /// Logs a decision if the order is not the one last logged. It names the first filter that moved
  /// forward, and its value is the query.
  void log_reordering(const Run& run, const Pipeline& pipeline, double statistic = kUnknown,
                      double threshold = kUnknown, const char* kind = "reorder") {
    const int promoted = log_order(run, pipeline);
    if (promoted == kNone) return;
    run.decide(kind, promoted, {statistic, threshold, static_cast<double>(pipeline.query())});
  }

 private:
  struct Turn {
    int query;
    int member;
  };

  /// Returns the filter at the first position that changed.
  int log_order(const Run& run, const Pipeline& pipeline) {
    int first = kNone;
    for (int position = 0; position < pipeline.size(); ++position) {
      const int filter = pipeline.filter_at(position);
      if (std::exchange(logged_[pipeline.query()][position], filter) == filter) continue;
      if (first == kNone) first = filter;
      orders_.add(run.item(), {static_cast<double>(pipeline.query()), static_cast<double>(position),
                               static_cast<double>(filter)});
    }
    return first;
  }

  std::string start_ = "written";

  std::vector<Pipeline> pipelines_;
  std::vector<std::vector<int>> logged_;
  Table orders_;
  mutable PerItem<std::vector<Turn>> turns_;
  int query_ = 0;
  int position_ = 0;
};

}  // namespace riffle::common

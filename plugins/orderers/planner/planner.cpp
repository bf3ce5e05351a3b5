// Riffle's own orderer. Where filters are mostly false, answering an item is nearly a weighted set
// cover of the queries, and a greedy order pays for its last few queries one by one. So it plans
// the cover. Where no plan would last, it follows a greedy rule that weighs hard queries more.
#include <common/time_allowance.hpp>
#include <memory>
#include <riffle/orderer.hpp>

#include "crowds.hpp"
#include "endgame.hpp"
#include "fixed_order.hpp"
#include "formula_picker.hpp"
#include "plan.hpp"
#include "prospects.hpp"
#include "ranking.hpp"

namespace riffle::planner {
namespace {

class Picker {
 public:
  Picker(Run& run, std::int64_t budget, const Crowds& crowds)
      : run_(run),
        crowds_(crowds),
        budget_(budget),
        prospects_(run),
        ranking_(run, prospects_.yields()),
        plan_(run, prospects_, ranking_),
        endgame_(run) {}

  int pick() {
    if (!std::exchange(in_step_, true)) read_graph();
    prospects_.refresh([&](int filter) {
      ranking_.raise(filter);
      plan_.note_revision(filter);
    });
    if (const int filter = inevitable(); filter != kNone) return filter;
    const int greedy = ranking_.best();
    const bool planning = open_ > 1 && steps() > 0 && (plan_.holds() || worth_planning(greedy));
    const int planned = planning ? plan_.next(steps()) : kNone;
    const bool sound =
        planned != kNone && ranking_.score(greedy) <= kBargain * ranking_.score(planned);
    const int choice = crowds_.redirect(first_step(sound ? planned : greedy),
                                        [&](int filter) { return ranking_.score(filter); });
    const bool is_small =
        open_ > 1 && run_.filter_count() <= kFewFilters && !crowds_.gather_at(choice);
    if (!is_small && !buys_feature(choice)) return choice;
    const int exact = endgame_.pick(affordable(run_.cost(choice) * kStepsPerSecondOfFeature));
    return exact != kNone ? exact : choice;
  }

  void observe(const Evaluation& evaluation) {
    if (!in_step_ || evaluation.purpose != Purpose::Answer) return;
    prospects_.retire(evaluation);
    ranking_.retire(evaluation.filter);
    for (const int query : run_.queries_of(evaluation.filter)) {
      if (ranking_.weight(query) == 0) continue;
      if (open_ > 1) ranking_.reweigh(query);  // Alone, its weight changes no order.
      if (run_.is_open(query)) {
        note_if_forced(query);
      } else {
        plan_.close(query);
        --open_;
      }
    }
    plan_.retire(evaluation);
    // A guard in error blocks other filters without deciding their queries.
    if (evaluation.outcome == Outcome::Error && prospects_.is_guard(evaluation.filter))
      in_step_ = false;
  }

  void turn_to_another_item() { in_step_ = false; }

  void end_item() {
    if (run_.evaluations().empty()) return;
    evaluation_cost_ += 0.05 * (run_.item_cost() / run_.evaluations().size() - evaluation_cost_);
  }

 private:
  /// If even the best filter is true more often than this, a plan would not last.
  static constexpr double kMostRisk = 0.25;
  /// With fewer steps than this for each filter as good as the best, a plan is worse than greed.
  static constexpr std::int64_t kStepsPerMember = 6;
  /// A filter that scores this many times the plan's next goes first, planned or not.
  static constexpr double kBargain = 2.5;
  /// A full search saves a few tenths of an evaluation, and a step takes under a microsecond.
  static constexpr double kStepsPerSecondOfEvaluation = 1e5;
  /// With so few filters an exact plan is affordable, and greed can be far from it.
  static constexpr int kFewFilters = 12;
  /// An exact plan saves a hundredth or two of a feature.
  static constexpr double kStepsPerSecondOfFeature = 1e4;

  void read_graph() {
    prospects_.begin_item();
    plan_.drop();
    if (run_.in_flight() > 1) {
      for (const Evaluation evaluation : run_.evaluations()) plan_.retire(evaluation);
    }
    forced_.clear();
    open_ = 0;
    for (int query = 0; query < run_.query_count(); ++query) {
      if (!run_.is_open(query)) continue;
      note_if_forced(query);
      ++open_;
    }
    ranking_.begin_item(open_ == run_.query_count() && run_.evaluations().empty());
  }

  void note_if_forced(int query) {
    if (run_.pending_filters(query) == 1) forced_.push_back(query);
  }

  /// The last filter of an open query must be paid anyway, so its outcome is free.
  int inevitable() {
    for (; !forced_.empty(); forced_.pop_back()) {
      if (!run_.is_open(forced_.back())) continue;
      for (const int filter : run_.filters_of(forced_.back())) {
        if (run_.is_ready(filter)) return filter;
      }
    }
    return kNone;
  }

  bool buys_feature(int filter) const { return run_.cost(filter) > run_.own_cost(filter); }

  bool worth_planning(int greedy) const {
    return prospects_.pass(greedy) <= kMostRisk &&
           open_ * kStepsPerMember <= steps() * run_.open_queries(greedy);
  }

  std::int64_t steps() const { return affordable(evaluation_cost_ * kStepsPerSecondOfEvaluation); }

  /// The budget; with measured costs, at most the steps that would be repaid.
  std::int64_t affordable(double repaid) const {
    if (!run_.costs_are_measured()) return budget_;
    return static_cast<std::int64_t>(std::min(static_cast<double>(budget_), repaid));
  }

  /// The filter itself, or the best guard on the way to it.
  int first_step(int filter) const {
    while (!run_.is_ready(filter)) {
      int best = kNone;
      for (const int guard : run_.guards_of(filter)) {
        if (!run_.is_pending(guard)) continue;
        if (best == kNone || ranking_.score(guard) > ranking_.score(best)) best = guard;
      }
      filter = best;
    }
    return filter;
  }

  Run& run_;
  const Crowds& crowds_;
  std::int64_t budget_;
  Prospects prospects_;
  Ranking ranking_;
  Plan plan_;
  Endgame endgame_;
  std::vector<int> forced_;     ///< queries with one filter left
  int open_ = 0;                ///< queries
  double evaluation_cost_ = 0;  ///< a recent mean
  bool in_step_ = false;        ///< with the host's residual graph
};

class Planner : public Orderer {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "Plans a cheap cover of the open queries, and repairs it as outcomes arrive";
    plugin.interleaves = true;
    plugin.ignores_open_edges = true;
    plugin
        .param("budget", budget_,
               "The most steps of local search for a plan or a repair; 0 turns planning off")
        .within(0, 1e6);
  }

  void start(Run& run) override {
    crowds_ = std::make_unique<Crowds>(run);
    fixed_ = std::make_unique<FixedOrder>(run);
    if (run.has_formulas()) {
      formulas_ = std::make_unique<FormulaPicker>(run);
    } else {
      picker_ = std::make_unique<Picker>(run, budget_, *crowds_);
    }
  }
  void item_begins(Run& run) override {
    if (allowance_.has_time() ? unplanned_ >= kWorthRevising : fixed_->empty()) {
      allowance_.spend(run, [&] { fixed_->revise(); });
      unplanned_ = 0;
      plans_ = false;
    } else {
      plans_ = allowance_.has_time();
      unplanned_ += plans_ ? 0 : 1;
    }
    item_resumes(run);
  }
  void item_resumes(Run& /*run*/) override {
    fixed_->turn_to_another_item();
    picker_ ? picker_->turn_to_another_item() : formulas_->turn_to_another_item();
  }
  int pick(Run& run) override {
    if (!plans_) return fixed_->pick();
    int filter = kNone;
    allowance_.spend(run, [&] { filter = picker_ ? picker_->pick() : formulas_->pick(*crowds_); });
    crowds_->join(filter);
    return filter;
  }
  void outcome_arrives(Run& run, const Evaluation& evaluation) override {
    crowds_->leave(evaluation);
    if (!plans_) return;
    allowance_.spend(
        run, [&] { picker_ ? picker_->observe(evaluation) : formulas_->observe(evaluation); });
  }
  void item_ends(Run& run) override {
    if (picker_ && plans_) picker_->end_item();
    allowance_.settle(run);
  }

 private:
  /// About what choosing for each item saves over a fixed order.
  static constexpr double kShareOfTime = 0.08;
  /// Items that have followed the fixed order.
  static constexpr int kWorthRevising = 16;

  std::int64_t budget_ = 64;
  common::TimeAllowance allowance_{kShareOfTime};
  bool plans_ = true;
  std::int64_t unplanned_ = 0;
  std::unique_ptr<Crowds> crowds_;
  std::unique_ptr<FixedOrder> fixed_;
  std::unique_ptr<Picker> picker_;
  std::unique_ptr<FormulaPicker> formulas_;
};

}  // namespace
}  // namespace riffle::planner

RIFFLE_PLUGIN(riffle::planner::Planner, "planner")

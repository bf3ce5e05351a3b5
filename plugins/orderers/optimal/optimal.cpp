// The yardstick for small problems, and an oracle. For queries that overlap it takes the filters as
// independent, and follows the exact optimal plan. For a query on its own it sees every outcome of
// past items for free, and runs the best fixed order for them, whatever their correlation.
#include <cmath>
#include <common/adaptive_plan.hpp>
#include <common/pipeline_orderer.hpp>
#include <common/running_mean.hpp>
#include <numeric>
#include <string>

#include "formula_plan.hpp"
#include "joint_profile.hpp"

namespace riffle::optimal {
namespace {

/// The plan for independent filters has 3^14, or 4.8 million, states.
constexpr int kMaxFilters = 14;

class Optimal : public common::PipelineOrderer {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "The exact optimum for up to " + std::to_string(kMaxFilters) + " filters";
    plugin.oracle = true;
    plugin.interleaves = true;
    plugin
        .param("model", model_,
               "The best plan for independent filters, or each query's best fixed order for its "
               "joint outcomes; auto takes the latter if no two queries share a filter")
        .one_of({"auto", "independent", "joint"});
    plugin
        .param("tolerance", tolerance_,
               "Plan anew when a selectivity has moved by more than this, or a cost by this share")
        .within(0, 1);
    plugin.param("window", window_, "joint: the past items that an order is the best for")
        .within(1, 10'000'000);
    plugin.param("every", every_, "joint: a query's items between orderings").at_least(1);
  }

  void check(Run& run) override {
    bool overlap = run.has_formulas();
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      if (!run.queries_of(filter).empty()) used_.push_back(filter);
      overlap |= run.queries_of(filter).size() > 1;
    }
    if (overlap && model_ == "joint") {
      throw BadInput(
          "a fixed order for each query is not optimal when queries share filters or are formulas; "
          "use model = \"independent\"",
          "model");
    }
    joint_ = !overlap && model_ != "independent";
    if (!joint_) return require_small(used_.size(), "the queries have");
    for (int query = 0; query < run.query_count(); ++query) {
      require_small(run.filters_of(query).size(),
                    "query \"" + std::string(run.query_name(query)) + "\" has");
    }
  }

  void start(Run& run) override {
    if (!joint_) return;
    PipelineOrderer::start(run);
    queries_.resize(run.query_count());
    costs_.resize(run.filter_count());
  }

  void item_begins(Run& run) override {
    PipelineOrderer::item_begins(run);
    if (!inputs_moved(run)) return;
    if (!joint_) return plan(run);
    // The past says little about a stream that has changed, so start again from the rank order.
    for (common::Pipeline& pipeline : pipelines()) {
      queries_[pipeline.query()] = {};
      sort_by_rank(run, pipeline, [&](int filter) { return selectivity(run, filter); });
      log_reordering(run, pipeline);
    }
  }

  int pick(Run& run) override {
    if (joint_) return PipelineOrderer::pick(run);
    return run.has_formulas() ? formula_plan_.pick(run) : plan_.pick(run);
  }

  void item_ends(Run& run) override {
    for (common::Pipeline& pipeline : pipelines()) {
      if (run.answer(pipeline.query()) == Outcome::Blocked) continue;
      Query& query = queries_[pipeline.query()];
      query.profile.add(peek_at_all(run, pipeline), window_);
      if (++query.items % every_ == 0) reorder(run, pipeline, query.profile);
    }
  }

 private:
  struct Query {
    JointProfile profile;
    std::int64_t items = 0;
  };

  static void require_small(std::size_t filters, const std::string& subject) {
    if (filters <= kMaxFilters) return;
    throw BadInput(subject + " " + std::to_string(filters) + " filters, and the limit is " +
                   std::to_string(kMaxFilters) + "; use fewer, or the strategy \"gt\"");
  }

  static double selectivity(Run& run, int filter) {
    const double truth = run.true_selectivity(filter);
    return std::isnan(truth) ? run.selectivity(filter) : truth;
  }

  /// Whether this is the first item, or what the plan rests on has changed. If so, notes it anew.
  bool inputs_moved(Run& run) {
    bool moved = selectivities_.empty();
    for (std::size_t i = 0; i < used_.size() && !moved; ++i) {
      // Only the truth can outdate a joint profile, and an unknown truth compares as no move.
      const double s = joint_ ? run.true_selectivity(used_[i]) : selectivity(run, used_[i]);
      moved = std::abs(s - selectivities_[i]) > tolerance_ ||
              (!joint_ && std::abs(run.cost(used_[i]) - prices_[i]) > tolerance_ * prices_[i]);
    }
    if (!moved) return false;
    selectivities_.clear();
    prices_.clear();
    for (const int filter : used_) {
      selectivities_.push_back(selectivity(run, filter));
      prices_.push_back(run.cost(filter));
    }
    return true;
  }

  void plan(Run& run) {
    SmallProblem problem;
    problem.assign(run, used_);
    for (SmallProblem::Member& member : problem.members) {
      member.selectivity = selectivity(run, member.filter);
    }
    std::vector<int> queries(run.query_count());
    std::iota(queries.begin(), queries.end(), 0);
    run.has_formulas() ? formula_plan_.assign(run, problem) : plan_.assign(run, problem, queries);
    run.decide("plan");
  }

  Set peek_at_all(Run& run, const common::Pipeline& pipeline) {
    Set dropping = 0;
    for (int member = 0; member < pipeline.size(); ++member) {
      const auto [outcome, own_cost] = run.peek(pipeline.filter_of(member));
      if (outcome == Outcome::False) dropping |= only(member);
      if (outcome != Outcome::Blocked) costs_[pipeline.filter_of(member)].add(own_cost, every_);
    }
    return dropping;
  }

  void reorder(const Run& run, common::Pipeline& pipeline, const JointProfile& profile) {
    SmallProblem problem;
    problem.assign(run, run.filters_of(pipeline.query()));
    for (SmallProblem::Member& member : problem.members) {
      member.own_cost = costs_[member.filter].value_or(member.own_cost);
    }
    const std::vector<int> best = profile.best_order(problem, pipeline.order());
    pipeline.sort([&](int member, int position) { return member == best[position] ? 1.0 : 0.0; });
    log_reordering(run, pipeline);
  }

  std::string model_ = "auto";
  double tolerance_ = 0.01;
  std::int64_t window_ = 10'000;
  std::int64_t every_ = 200;

  bool joint_ = false;
  std::vector<int> used_;              ///< the filters that are in some query
  std::vector<double> selectivities_;  ///< theirs, when last planned
  std::vector<double> prices_;
  common::AdaptivePlan plan_;
  FormulaPlan formula_plan_;
  std::vector<Query> queries_;
  std::vector<common::RunningMean> costs_;
};

}  // namespace
}  // namespace riffle::optimal

RIFFLE_PLUGIN(riffle::optimal::Optimal, "optimal")

// A plugin library that uses every public name of the installed common/ headers, and logs what
// they compute.
#include <common/adaptive_plan.hpp>
#include <common/blas_threads.hpp>
#include <common/brute_force.hpp>
#include <common/colour.hpp>
#include <common/cover.hpp>
#include <common/half_window_monitor.hpp>
#include <common/linear_cost.hpp>
#include <common/matrix_view.hpp>
#include <common/order_vector.hpp>
#include <common/outcome_window.hpp>
#include <common/pipeline.hpp>
#include <common/pipeline_orderer.hpp>
#include <common/profile.hpp>
#include <common/profiling_orderer.hpp>
#include <common/proportion.hpp>
#include <common/random_queries.hpp>
#include <common/running_mean.hpp>
#include <common/sampling_updater.hpp>
#include <common/small_problem.hpp>
#include <common/tournament.hpp>
#include <common/two_sided_sum.hpp>
#include <common/window_length.hpp>
#include <common/words.hpp>

namespace {

namespace common = riffle::common;
using riffle::Declaration;
using riffle::Run;

template <class... T>
void note(Run& run, const char* name, const T&... values) {
  for (const double value : {static_cast<double>(values)...}) run.metric(name, value);
}

void note_words(Run& run) {
  common::for_each_word("It's 5 o'clock, André €", [&](std::string_view word) {
    note(run, "words", word.size(), common::hash_word(word) % 1000);
  });
  note(run, "words", common::is_space('\t'), common::count_tokens(" a  b c"),
       common::scramble(7) % 1000);
}

void note_colour(Run& run) {
  const std::array<std::uint8_t, 12> pixels{250, 10, 10, 10, 250, 10, 200, 20, 30, 9, 9, 9};
  const common::Frame frame{.pixels = pixels.data(), .width = 2, .height = 2, .stride = 6};
  const common::ColourRange red{
      .hue_from = 340, .hue_to = 20, .saturation = {0.5, 1}, .value = {0.2, 1}};
  note(run, "colour", red.holds(250, 10, 10), common::colour_share(frame, red, {}),
       common::colour_share(frame, red, common::Region{.x = {0, 0.5}, .y = {0, 1}}));
}

void note_statistics(Run& run) {
  common::Proportion sample{.passes = 3, .observations = 9};
  sample.add(true);
  sample.remove(false);
  const common::Interval wilson = common::wilson_interval(sample, 1.96);
  note(run, "proportion", sample.rate(), wilson.low, wilson.high, wilson.contains(0.1),
       common::normal_interval(sample, 1).high);

  common::RunningMean mean;
  common::LinearCost cost;
  note(run, "empty", mean.value_or(-1), cost.empty());
  for (const double x : {1, 4, 9}) {
    mean.add(x, 2);
    cost.add(x, 2 * x + 1);
  }
  note(run, "running_mean", mean.value_or(-1));
  note(run, "linear_cost", cost.slope(), cost.mean_tokens(), cost.mean_time(), cost.predict(3),
       cost.predict_mean({1, 2}), common::fits(1, 1), common::fits(2, 1));
}

void note_containers(Run& run) {
  common::Tournament tournament(5);
  for (int player = 0; player < 5; ++player) tournament.set(player, (player * 3 + 2) % 5 + 1);
  note(run, "tournament", tournament.least(), tournament.winner(), common::Tournament().winner());

  common::IndexSet set(8);
  for (const int value : {5, 2, 7}) set.insert(value);
  set.erase(5);
  note(run, "index_set", set.contains(2), set.values().size(), set.latest(1)[0]);
  set.clear();
  note(run, "index_set", set.empty());

  std::vector table{1, 2, 4, 8};
  common::fold_subsets(std::span(table), std::plus());
  const common::Set third = common::only(2);
  note(run, "sets", table[3], third, common::has(third, 2));
}

void note_pipeline(Run& run) {
  common::Pipeline pipeline(
      3, {common::Pipeline::Member{.filter = 7}, {.filter = 8, .guards = {0}}, {9}});
  const auto rate = [](int member, int /*position*/) { return common::drop_rate(member + 1, 2); };
  const common::Violation found = *common::violation(pipeline, 0, 2, 0.9, rate);
  note(run, "profile", found.position, found.holder, found.challenger,
       common::first_violation(pipeline, 1, 0.9, rate)->position,
       common::dropped_at(pipeline, common::ProfileTuple{false, true, false}));
  note(run, "pipeline", pipeline.query(), pipeline.size(), pipeline.guards_of(1).size(),
       pipeline.may_move(1, 0), pipeline.best_for(0, rate));
  pipeline.swap(1, 2);
  pipeline.promote(1, 0);
  note(run, "pipeline", pipeline.member_at(0), pipeline.filter_at(1), pipeline.filter_of(1));
  pipeline.sort([](int member, int /*position*/) { return -member; });
  note(run, "pipeline", pipeline.order()[2]);
}

/// Six filters that drift at item 150, in random queries, and a text.
struct Drifting : riffle::Workload {
  void declare(Declaration& /*plugin*/) override {}
  void open(riffle::Setup& setup) override {
    setup.columns({{"text", riffle::Value::Type::Text}});
    const int shared = setup.add_feature("shared", 2);
    for (int f = 0; f < 6; ++f) {
      setup.add_filter({.name = std::string(1, static_cast<char>('a' + f)),
                        .cost = 1.0 + f,
                        .selectivity = 0.5,
                        .guards = f == 5 ? std::vector{0} : std::vector<int>(),
                        .features = f % 3 == 1 ? std::vector{shared} : std::vector<int>()});
    }
    common::add_random_queries(setup, setup.random().fork(), 6, 3, {1, 2});
  }
  riffle::Batch next(riffle::Context& /*context*/) override {
    if (std::exchange(sent, true)) return riffle::Batch::end();
    riffle::ColumnBuilder texts(riffle::Value::Type::Text);
    for (int row = 0; row < 300; ++row) texts.add_text(std::string("a b c d").substr(row % 7));
    riffle::Batch batch(300);
    batch.add_column(std::move(texts));
    return batch;
  }
  riffle::Result evaluate(int filter, const riffle::Item& item) override {
    return riffle::Random(item.index() * 6 + filter)
        .chance((filter % 2 == 0) == (item.index() < 150) ? 0.9 : 0.2);
  }
  riffle::Result compute(int /*feature*/, const riffle::Item& /*item*/) override {
    return riffle::Value::of_bool(true);
  }

  bool sent = false;
};

struct Planned : riffle::Orderer {
  void declare(Declaration& /*plugin*/) override {}
  void start(Run& run) override {
    common::use_one_blas_thread();
    for (const auto part :
         {note_words, note_colour, note_statistics, note_containers, note_pipeline})
      part(run);
    common::SmallProblem problem;
    problem.assign(run, std::vector{0, 1, 2, 3, 4, 5});
    const common::SmallProblem::Member& member = problem.members.back();
    const common::SmallProblem::Feature& feature = problem.features.front();
    note(run, "small_problem", problem.size(), problem.all(),
         problem.where([](int f) { return f > 3; }), problem.set_of(run.filters_of(0)),
         problem.cost(1, 0), member.filter, member.own_cost, member.selectivity, member.guards,
         feature.index, feature.users, feature.cost);
    plan.assign(run, problem, std::vector{0, 1, 2});
  }
  void item_begins(Run& run) override {
    if (run.items_seen() > 0) return;
    const std::vector<double> yield{1, 2, 3, 4, 5, 6};
    common::Cover cover(run, yield);
    cover.reset([](int query) { return 1.0 + query; });
    cover.add(1);
    note(run, "cover", cover.sole_queries(1), cover.complete());
    cover.remove(1);
    cover.close(0);
    cover.repair();
    cover.consider(std::vector{2, 3});
    cover.search(20);
    for (const int filter : cover.members().values()) note(run, "cover", filter);
  }
  int pick(Run& run) override { return plan.pick(run); }

  common::AdaptivePlan plan;
};

struct Ranked : common::PipelineOrderer {
  void declare(Declaration& plugin) override { declare_start(plugin); }
  void start(Run& run) override { PipelineOrderer::start(run); }
  void item_begins(Run& run) override { PipelineOrderer::item_begins(run); }
  int pick(Run& run) override { return PipelineOrderer::pick(run); }
  void item_ends(Run& run) override {
    for_each_turn(run, [&](int query, int member, const riffle::Evaluation& evaluation) {
      note(run, "turn", query, member, evaluation.filter);
    });
    for (common::Pipeline& pipeline : pipelines()) {
      common::sort_by_rank(run, pipeline, [&](int filter) { return run.selectivity(filter); });
      note(run, "cost_at", common::cost_at(run, pipeline, 4, pipeline.size(), 1));
      pipeline.query() == 0 ? log_reordering(run, pipeline)
                            : log_reordering(run, pipeline, 1, 2, "ranked");
    }
  }
};

struct Profiled : common::ProfilingOrderer {
  void declare(Declaration& plugin) override { declare_profiling(plugin); }
  void start(Run& run) override {
    ProfilingOrderer::start(run);
    for (const common::Pipeline& pipeline : pipelines())
      views.emplace_back(pipeline.size(), window());
  }
  void item_begins(Run& run) override { ProfilingOrderer::item_begins(run); }
  Positions positions_to_profile(const common::Pipeline& pipeline, int dropped_at) const override {
    return {.first = dropped_at + 1, .stop = pipeline.size()};
  }
  void learn(Run& run, common::Pipeline& pipeline, common::ProfileTuple tuple) override {
    common::MatrixView& view = views[pipeline.query()];
    view.add(pipeline, std::move(tuple));
    note(run, "matrix_view", view.drops(0, 0));
    if (std::ssize(view.window()) < min_profiles()) return;
    if (const auto found = view.restore_invariant(pipeline, alpha(), average_costs(run, pipeline)))
      log_correction(run, pipeline, *found);
  }

  std::vector<common::MatrixView> views;
};

struct Turning : common::HalfWindowMonitor<common::OrderVector> {
  void declare(Declaration& plugin) override { declare_test(plugin, 0.05).at_most(1); }
  void check(Run& run) override { HalfWindowMonitor::check(run); }
  void item_ends(Run& run) override { HalfWindowMonitor::item_ends(run); }
  common::OrderVector sample(const Run& run) override { return common::OrderVector::of(run); }
  double distance(const Run& run, const Half& historic, const Half& recent) override {
    return common::cosine_distance(common::mean_order(historic, run.filter_count()),
                                   common::mean_order(recent, run.filter_count()));
  }
};

struct Counting : riffle::Monitor {
  void declare(Declaration& plugin) override {
    outcomes.declare(plugin);
    params.declare(plugin);
  }
  void start(Run& run) override { outcomes.start(run); }
  void item_ends(Run& run) override {
    outcomes.push(run);
    for (const int f : outcomes.touched())
      note(run, "outcome_window", f, outcomes.rate(f), outcomes.observations(f),
           outcomes.counts(f).passes, outcomes.length(), outcomes.full());
    for (const riffle::Evaluation evaluation : run.evaluations()) {
      if (!sums[evaluation.filter].alarms(run, evaluation, run.selectivity(evaluation.filter),
                                          params))
        continue;
      outcomes.forget(evaluation.filter);
      sums[evaluation.filter] = {};
    }
    const common::OrderVector order = common::OrderVector::of(run);
    const std::vector<double> dense{1, 2, 3, 4, 5, 6};
    order.each([&](int filter, double place) { note(run, "order_vector", filter, place); });
    note(run, "order_vector", order.filters.size(), order == common::OrderVector{{0}},
         common::dot(dense, dense),
         common::cosine_distance(order.dot(dense), order.norm(), common::norm(dense)));
  }

  common::OutcomeWindow outcomes;
  common::TwoSidedSum::Params params{.slack = 0.2, .threshold = 3};
  std::array<common::TwoSidedSum, 6> sums;
};

struct Sampling : common::SamplingUpdater {
  void declare(Declaration& plugin) override {
    declare_sampling(plugin);
    length.declare(plugin);
  }
  void start(Run& run) override { SamplingUpdater::start(run); }
  void outcome_arrives(Run& run, const riffle::Evaluation& evaluation) override {
    SamplingUpdater::outcome_arrives(run, evaluation);
  }
  void item_ends(Run& run) override { SamplingUpdater::item_ends(run); }
  int probe(Run& run) override {
    for (const int filter : wanted()) {
      note(run, "sampling", missing(filter), length.in(run));
      if (run.is_pending(filter)) return filter;
    }
    return riffle::kNone;
  }

  common::WindowLength length;
};

struct Sampled : riffle::Shedder {
  void declare(Declaration& /*plugin*/) override {}
  void window_begins(riffle::Window& window) override {
    sample.begin(window, 0.1);
    sample.plan(window);
    note(window, "tokens", common::count_tokens(window)[0]);
  }
  int next(riffle::Window& window) override {
    note(window, "brute_force", sample.taken(), sample.remaining(), sample.time_left(window),
         sample.unit_time(), sample.cost().mean_time());
    return sample.taken() == 0 ? sample.take() : sample.next(window);
  }
  void item_ends(riffle::Window& /*window*/, const riffle::Answer& answer) override {
    sample.learn(answer);
  }

  common::BruteForce sample;
};

}  // namespace

RIFFLE_PLUGINS(riffle::describe<Drifting>("drifting"), riffle::describe<Planned>("planned"),
               riffle::describe<Ranked>("ranked"), riffle::describe<Profiled>("profiled"),
               riffle::describe<Turning>("turning"), riffle::describe<Counting>("counting"),
               riffle::describe<Sampling>("sampling"), riffle::describe<Sampled>("sampled"))

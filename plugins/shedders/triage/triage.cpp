// Triage fills the deadline like a knapsack: by each item's chance of a match over its predicted
// time. It learns from every answer. A little of the time goes to a random sample of what it would
// shed, which keeps the learner honest there and lets it estimate its own recall.
#include <algorithm>
#include <ranges>
#include <riffle/shedder.hpp>

#include "calibration.hpp"
#include "cost_model.hpp"

namespace riffle::triage {
namespace {

class Triage : public Shedder {
  void declare(Declaration& plugin) override {
    plugin.summary = "The likeliest matches for their cost first, until the deadline";
    plugin.interleaves = true;
    plugin.param(
        "weigh_cost", weigh_cost_,
        "Whether to divide the chance by the time; that finds more, but favours short texts");
    plugin.param("explore", explore_, "The share of the time for a random sample of the rest")
        .within(0, 1);
    plugin.param("risk", risk_, "The chance allowed that an item outlasts the time left for it")
        .above(0)
        .at_most(0.5);
    plugin.param("rate", learning_.rate, "The learner's step size").above(0).at_most(100);
    plugin.param("replays", learning_.replays, "Steps on earlier labels after each new one")
        .within(0, 100);
    plugin.param("memory", learning_.memory, "The latest labels that are kept for that")
        .within(1, 1'000'000);
  }

  void check(Window& window) override { window.require_text(); }
  void start(Window& /*window*/) override {
    hasher_ = learning::WordHasher(kRows);
    learner_ = learning::Learner(learning_, kRows, 1);
  }

  void window_begins(Window& window) override {
    items_.assign(window.size(), {});
    for (int position = 0; position < window.size(); ++position) {
      const std::string_view text = window.text(position);
      Candidate& item = items_[position];
      hasher_.add(text, item.x);
      item.tokens = common::count_tokens(text);
      usual_length_ += (std::log1p(item.tokens) - usual_length_) / ++lengths_;
    }
    found_ = 0;
    ranked_ = false;
    if (window.is_warmup() || window.size() == 0) return;
    calibration_.begin_window();
    if (std::isfinite(window.deadline()))
      explore_credit_ = std::min(explore_credit_, 0.0) + explore_ * window.deadline();
  }

  int next(Window& window) override {
    // While it knows little, it ranks again each time that its knowledge has doubled.
    if (!ranked_ || cost_.seen() >= 2 * seen_at_ranking_ + 2) rank(window);
    while (explore_credit_ > 0 && !beyond_plan_.empty()) {
      const int position = pop(beyond_plan_);
      if (window.is_answered(position) || !fits(window, position)) continue;
      explore_credit_ -= items_[position].time;
      return position;
    }
    while (!waiting_.empty()) {
      const int position = pop(waiting_);
      if (!window.is_answered(position) && fits(window, position)) return position;
    }
    const bool idle = std::ranges::none_of(std::views::iota(0, window.size()),
                                           [&](int at) { return window.is_answered(at); });
    return idle ? test_cost() : kNone;
  }

  void item_ends(Window& window, const Answer& answer) override {
    Candidate& item = items_[answer.position];
    found_ += answer.matched() ? 1 : 0;
    cost_.add(item.tokens, answer.time);
    if (!answer.observed()) return;
    if (window.is_warmup()) item.score = learner_.score(item.x);
    calibration_.observe(terms(item), answer.matched());
    if (window.is_warmup() && calibration_.pending() >= kWarmupBatch) calibration_.update();
    learner_.learn(std::move(item.x), {{0, answer.matched()}}, window.random());
  }

  void window_ends(Window& window) override {
    const double before = window.time_used();
    calibration_.update();
    if (window.is_warmup() || !ranked_) return;
    calibration_.end_window();
    estimate_recall(window);
    closing_time_ = window.time_used() - before;
  }

  struct Candidate {
    learning::Features x;
    int tokens = 0;
    double score = 0;
    double time = 0;
    double priority = 0;
    bool beyond_plan = false;
  };

  static int pop(std::vector<int>& positions) {
    const int last = positions.back();
    positions.pop_back();
    return last;
  }

  Calibration::Terms terms(const Candidate& item) const {
    return Calibration::terms(item.score, std::log1p(item.tokens) - usual_length_,
                              item.beyond_plan);
  }

  void rank(Window& window) {
    ranked_ = true;
    seen_at_ranking_ = cost_.seen();
    cost_.fit(risk_);
    calibration_.update();
    waiting_.clear();
    for (int position = 0; position < window.size(); ++position) {
      if (window.is_answered(position)) continue;
      Candidate& item = items_[position];
      item.score = learner_.score(item.x);
      item.time = cost_.predict(item.tokens);
      item.beyond_plan = false;
      item.priority = calibration_.hopeful_chance(terms(item)) / (weigh_cost_ ? item.time : 1);
      waiting_.push_back(position);
    }
    window.random().shuffle(waiting_);
    std::ranges::stable_sort(waiting_, {}, [&](int at) { return items_[at].priority; });
    plan(window);
  }

  /// Finds where the time should run out. The items beyond are those to sample from.
  void plan(Window& window) {
    double time = window.time_used();
    beyond_plan_.clear();
    for (const int position : std::views::reverse(waiting_)) {
      Candidate& item = items_[position];
      item.beyond_plan =
          !beyond_plan_.empty() || !common::fits(time + item.time, window.deadline());
      if (item.beyond_plan) beyond_plan_.push_back(position);
      time += item.beyond_plan ? 0 : item.time;
    }
    window.random().shuffle(beyond_plan_);
    if (cost_.seen() > 0)
      window.plan(static_cast<double>(window.size() - beyond_plan_.size()), time);
  }

  bool fits(const Window& window, int position) const {
    const double time = items_[position].time;
    // One freak time must not make it waste most of every window.
    double reserve = std::min((cost_.margin() - 1) * time, kMostReserved * window.deadline());
    if (window.on_wall_clock() && std::isfinite(window.deadline()))
      reserve += std::min(2 * closing_time_, kMostReserved * window.deadline()) +
                 kWallReserve * window.deadline();
    return common::fits(time + reserve, window.time_left());
  }

  /// Nothing seems to fit a whole window. Only trying the quickest item can show that to be wrong,
  /// so it does while it has seen few times, and rarely after that.
  int test_cost() {
    if (cost_.seen() >= kFewTimes && ++idle_windows_ % kIdleWindows != 0) return kNone;
    return static_cast<int>(std::ranges::min_element(items_, {}, &Candidate::time) -
                            items_.begin());
  }

  void estimate_recall(Window& window) {
    std::vector<Calibration::Terms> shed;
    for (int position = 0; position < window.size(); ++position) {
      if (!window.is_answered(position)) shed.push_back(terms(items_[position]));
    }
    if (shed.empty()) return window.estimate_recall(1, 1, 1);
    // In order of score, a regular sample of them has nearly their mean chance.
    std::ranges::sort(shed);
    std::vector<double> missed = calibration_.draw_positives(shed, kDraws, window.random());
    std::ranges::sort(missed);
    const auto recall = [&](int draw) {
      return missed[draw] > 0 ? found_ / (found_ + missed[draw]) : 1;
    };
    constexpr int kTail = (kDraws + 1) / 40;
    window.estimate_recall(recall(kDraws / 2), recall(kDraws - kTail), recall(kTail - 1));
  }

  static constexpr std::size_t kRows = 1 << 19;
  static constexpr std::size_t kWarmupBatch = 250;
  static constexpr int kDraws = 199;
  static constexpr double kMostReserved = 0.2;
  static constexpr double kWallReserve = 0.01;  ///< for the host's own work after the last item
  static constexpr int kFewTimes = 4;
  static constexpr int kIdleWindows = 100;

  bool weigh_cost_ = true;
  double explore_ = 0.02;
  double risk_ = 0.001;
  learning::Learner::Settings learning_;

  learning::WordHasher hasher_;
  learning::Learner learner_;
  Calibration calibration_;
  CostModel cost_;
  double usual_length_ = 0;
  double lengths_ = 0;
  double explore_credit_ = 0;
  double closing_time_ = 0;
  std::int64_t seen_at_ranking_ = 0;
  std::int64_t idle_windows_ = 0;

  std::vector<Candidate> items_;
  std::vector<int> waiting_;  ///< the best last
  std::vector<int> beyond_plan_;
  bool ranked_ = false;
  double found_ = 0;
};

}  // namespace
}  // namespace riffle::triage

RIFFLE_PLUGIN(riffle::triage::Triage, "triage")

// Zebra sheds at random until it has enough labels, and then trains cheap classifiers on them. For
// each window it searches for the sample rate, classifier and threshold that keep the most matches
// in the time allowed. Zebra-Dynamic first samples the window to learn its share of positives.
#include <common/brute_force.hpp>

#include "filters.hpp"

namespace riffle::zebra {
namespace {

class Zebra : public Shedder {
 protected:
  void declare(Declaration& plugin) override {
    plugin.summary = "Drops the items that a learned classifier finds unlikely to match";
    plugin.citation = "Yu, He, Yang, Ye, Fan, Jing, Zhang and Wang, 2022, sections 3 to 5.5";
    plugin.interleaves = true;
    filters_.declare(plugin);
    plugin.param("search", search_, "Algorithm 1 or 2").one_of({"exhaustive", "advanced"});
    plugin.param("steps", steps_, "The grid's steps in accuracy and in sample rate")
        .within(1, 10'000);
    plugin.param("lower_bound", lower_bound_, "The advanced search's least sample rate")
        .within(0, 1);
    plugin
        .param("reserve", reserve_,
               "t_extra as a share of the deadline, besides its own time on the wall clock")
        .at_least(0)
        .below(1);
  }

  void check(Window& window) override {
    window.require_text();
    filters_.check();
    plans_ = window.table(
        {"plans",
         "Each window after the cold start",
         {{"classifier", "Its place in `classifiers`, or -1 if no filter was needed", "", true},
          {"sample_rate", "x of equation 2"},
          {"accuracy", "a_f: the share of positives that the filter should keep"},
          {"reduction", "r_f: the share of items that it should drop"},
          {"share", "The share of positives that the curves assume"},
          {"sampling", "The time used before the search, on the deadline's clock", "cost", false,
           true},
          seconds_column("scanning", "The time to count the window's tokens"),
          seconds_column("curves", "The time to work the curves out again"),
          seconds_column("search", "The time of the search"),
          seconds_column("hashing", "The time to hash the sampled items"),
          seconds_column("inference", "The time to score them")}});
  }

  void window_begins(Window& window) override {
    Stopwatch watch;
    sample_.begin(window, reserve_);
    seconds_ = {.scanning = watch.lap()};
    passed_.reset();
    if (window.is_warmup()) return;
    if (cold() && filters_.can_train()) {
      filters_.train(window);
      window.decide("train");
      set_share(filters_.share_of_positives());
    }
    if (cold()) sample_.plan(window);
  }

  int next(Window& window) override {
    if (cold()) return sample_.next(window);
    if (!passed_) filter_window(window);
    if (passed_->empty()) return kNone;
    const int position = passed_->back();
    passed_->pop_back();
    return position;
  }

  void item_ends(Window& window, const Answer& answer) override {
    sample_.learn(answer);
    if (cold() && answer.observed()) filters_.add(window.text(answer.position), answer.matched());
  }

  void finish(Window& window) override {
    if (!cold()) return;
    window.warn("it never left its cold start, and so shed at random: it saw " +
                std::to_string(filters_.seen(true)) + " positives and " +
                std::to_string(filters_.seen(false)) +
                " negatives; lower its labels, positives and negatives, or give it more items");
  }

  bool cold() const { return filters_.trained().empty(); }
  bool planned() const { return passed_.has_value(); }
  double share() const { return share_; }
  common::BruteForce& sample() { return sample_; }

  /// Works the curves out for this share of positives.
  void set_share(double share) {
    Stopwatch watch;
    share_ = share;
    curves_.clear();
    for (const Filters::Trained& filter : filters_.trained())
      curves_.push_back(filter.validation.curve(share, steps_));
    seconds_.curves = watch.lap();
  }

 private:
  /// The progressive pipeline (figure 2) on the items not answered yet.
  void filter_window(Window& window) {
    const double used = window.time_used();
    const Budget budget = budget_of(window);
    passed_.emplace();
    Plan plan{kNone, steps_, 1, 1};
    if (!common::fits(budget.items * budget.udf_time, budget.time)) {
      Stopwatch watch;
      plan = search_ == "advanced" ? advanced_search(curves_, budget, lower_bound_)
                                   : exhaustive_search(curves_, budget);  // equation 12
      seconds_.search = watch.lap();
      // Tied scores, or a grid too coarse for the overload, can leave the search with less.
      const double brute_force = std::max(budget.time, 0.0) / (budget.items * budget.udf_time);
      if (plan.accuracy < brute_force) plan = {kNone, steps_, brute_force, brute_force};
    }
    const auto sampled = static_cast<int>(plan.sample_rate * budget.items + 1e-9);
    for (int i = 0; i < sampled; ++i) {
      const int position = sample_.take();
      if (plan.classifier == kNone || passes(window.text(position), plan))
        passed_->push_back(position);
    }

    const double reduction =
        plan.classifier == kNone ? 0 : curves_[plan.classifier].reduction[plan.accuracy_step];
    const double expected = sampled * (1 - reduction);
    window.plan(window.size() - budget.items + expected, used + expected * budget.udf_time);
    plans_.add(window.first_item(), {static_cast<double>(plan.classifier), plan.sample_rate,
                                     static_cast<double>(plan.accuracy_step) / steps_, reduction,
                                     share_, used, seconds_.scanning, seconds_.curves,
                                     seconds_.search, seconds_.hashing, seconds_.inference});
  }

  /// Its own time counts only on the wall clock.
  Budget budget_of(const Window& window) const {
    Budget budget{static_cast<double>(sample_.remaining()),
                  sample_.time_left(window),
                  sample_.unit_time(),
                  {}};
    for (const Filters::Trained& filter : filters_.trained())
      budget.filter_time.push_back(window.on_wall_clock() ? filter.seconds + hashing_seconds_ : 0);
    return budget;
  }

  /// Equation 8.
  bool passes(std::string_view text, const Plan& plan) {
    Stopwatch watch;
    const Features x = filters_.features(text);
    const double hashing = watch.lap();
    const double score = filters_.trained()[plan.classifier].classifier->score(x);
    seconds_.inference += watch.lap();
    seconds_.hashing += hashing;
    hashing_seconds_ += (hashing - hashing_seconds_) / ++hashed_;
    return score >= curves_[plan.classifier].threshold[plan.accuracy_step];
  }

  std::string search_ = "exhaustive";
  int steps_ = 100;
  double lower_bound_ = 0.5;
  double reserve_ = 0.03;

  Filters filters_;
  common::BruteForce sample_;
  double share_ = 0;
  std::vector<Curve> curves_;
  std::optional<std::vector<int>> passed_;
  double hashing_seconds_ = 0;  ///< the mean for an item
  double hashed_ = 0;
  struct Seconds {
    double scanning = 0;
    double curves = 0;
    double search = 0;
    double hashing = 0;
    double inference = 0;
  } seconds_;
  Table plans_;
};

/// Section 4.4. The sampled items are part of the answer.
class ZebraDynamic : public Zebra {
  void declare(Declaration& plugin) override {
    Zebra::declare(plugin);
    plugin.summary =
        "Zebra that samples each window, and fits its curves to the share of positives";
    plugin.citation = "Yu, He, Yang, Ye, Fan, Jing, Zhang and Wang, 2022, sections 4.4 and 5.6";
    plugin.param("sample", sample_size_, "Items evaluated at random before planning").at_least(1);
    plugin.param("sample_time", sample_time_, "The most of the deadline that they may take")
        .above(0)
        .at_most(1);
    plugin.param("shift", shift_, "The change in the share of positives that renews the curves")
        .within(0, 1);
  }

  void window_begins(Window& window) override {
    Zebra::window_begins(window);
    labels_ = positives_ = 0;
    answers_ = 0;
  }

  int next(Window& window) override {
    if (cold() || planned()) return Zebra::next(window);
    if (sample().taken() < sample_size_ && window.time_used() < sample_time_ * window.deadline())
      return sample().take();
    if (answers_ < sample().taken()) return kNone;  // It is asked again as they come in.
    if (labels_ > 0 && std::abs(positives_ / labels_ - share()) > shift_) {
      window.decide("recalibrate", kNone,
                    {std::abs(positives_ / labels_ - share()), shift_, positives_ / labels_});
      set_share(positives_ / labels_);
    }
    return Zebra::next(window);
  }

  void item_ends(Window& window, const Answer& answer) override {
    Zebra::item_ends(window, answer);
    ++answers_;
    labels_ += answer.observed() ? 1 : 0;
    positives_ += answer.matched() ? 1 : 0;
  }

  int sample_size_ = 100;
  double sample_time_ = 0.2;
  double shift_ = 0.05;
  int answers_ = 0;
  double labels_ = 0;
  double positives_ = 0;
};

}  // namespace
}  // namespace riffle::zebra

RIFFLE_PLUGINS(riffle::describe<riffle::zebra::Zebra>("zebra"),
               riffle::describe<riffle::zebra::ZebraDynamic>("zebra-dynamic"))

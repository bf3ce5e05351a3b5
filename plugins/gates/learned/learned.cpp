// Learns each filter from the visible columns and the outcomes paid for, and asks to skip the
// queries whose chance of a match is least for what they would still cost.
#include <bit>
#include <riffle/gate.hpp>

#include "calibration.hpp"
#include "columns.hpp"
#include "cut.hpp"
#include "shared_prices.hpp"

namespace riffle::learned {
namespace {

class Learned : public Gate {
  void declare(Declaration& plugin) override {
    plugin.summary =
        "Skips the unlikeliest matches for their cost, as learned from visible columns";
    plugin.interleaves = true;
    plugin.ignores_open_edges = true;
    plugin.param("rate", learning_.rate, "The learner's step size").above(0).at_most(100);
  }

  void check(Run& run) override {
    if (!run.column_names().empty()) return;
    run.warn(
        "no column is visible, so it can tell queries apart but not items; add visible = "
        "[\"COLUMN\"] with a text, a score or an embedding");
  }

  void start(Run& run) override {
    const std::size_t rows = std::clamp<std::size_t>(
        std::bit_floor(kMostWeights / std::max(run.filter_count(), 1)), 1, kMostRows);
    columns_ = Columns(run, rows);
    learner_ = learning::Learner(learning_, rows, run.filter_count());
    pass_chances_.resize(run.filter_count());
    calibrations_.resize(run.query_count());
    match_chances_.resize(run.query_count());
    cuts_.resize(run.is_pooled() ? 1 : run.query_count());
  }

  void item_begins(Run& run) override {
    Item& item = items_[run];
    item = {.x = columns_.read(), .scores = std::vector(run.query_count(), kUnknown)};
    learner_.score_all(item.x, pass_chances_);
    for (double& score : pass_chances_) score = learning::logistic(score);
    prices_.reset(run);
    for (int query = 0; query < run.query_count(); ++query) {
      if (!run.is_open(query)) continue;
      outlook_.assess(run.terms_of(query), pass_chances_, prices_.full());
      item.scores[query] = Calibration::log_odds(outlook_.chance());
      match_chances_[query] = calibrations_[query].chance(item.scores[query]);
      const riffle_account account = run.account(query);
      cut_of(query).aim(account, run.promised_recall());
      cut_of(query).note_cost(outlook_.cost());
      prices_.stake(run, query, outlook_, account.slack < 0 ? 1 : std::min(value(query), 1.0));
    }
  }

  double chance(Run& run, int query) override {
    outlook_.assess(run.terms_of(query), pass_chances_, prices_.left_to(run, query));
    const double asked = Cut::chance(value(query));
    cut_of(query).follow(match_chances_[query], asked);
    return asked;
  }

  /// Others' filters prove a skipped query false sooner than true, so its answer would mislead.
  void outcome_arrives(Run& run, const Evaluation& /*evaluation*/) override {
    Item& item = items_[run];
    if (std::exchange(item.knows_skips, true)) return;
    for (int query = 0; query < run.query_count(); ++query) {
      if (run.answer(query) == Outcome::Blocked) item.scores[query] = kUnknown;
    }
  }

  void item_ends(Run& run) override {
    Item& item = items_[run];
    std::vector<learning::Label> labels;
    for (const Evaluation evaluation : run.evaluations()) {
      if (evaluation.observed()) labels.push_back({evaluation.filter, evaluation.passed()});
    }
    if (!labels.empty()) learner_.learn(std::move(item.x), std::move(labels), run.random());
    for (int query = 0; item.knows_skips && query < run.query_count(); ++query) {
      if (std::isnan(item.scores[query])) continue;
      calibrations_[query].observe(item.scores[query], run.answer(query) == Outcome::True);
    }
  }

  struct Item {
    learning::Features x;
    std::vector<double> scores;  ///< by query; kUnknown for one that is not to be answered
    bool knows_skips = false;
  };

  Cut& cut_of(int query) { return cuts_[cuts_.size() > 1 ? query : 0]; }
  /// Of the query just assessed: how many times its cost it is worth.
  double value(int query) {
    return outlook_.cost() > 0 ? match_chances_[query] * cut_of(query).worth() / outlook_.cost()
                               : 1;
  }

  static constexpr std::size_t kMostWeights = 1 << 23;
  static constexpr std::size_t kMostRows = 1 << 19;

  learning::Learner::Settings learning_{.rate = 0.7, .replays = 0, .memory = 1};

  Columns columns_;
  learning::Learner learner_;
  std::vector<Calibration> calibrations_;
  std::vector<Cut> cuts_;
  PerItem<Item> items_;

  // Of the item that has just begun.
  std::vector<double> pass_chances_;
  std::vector<double> match_chances_;
  SharedPrices prices_;
  Outlook outlook_;
};

}  // namespace
}  // namespace riffle::learned

RIFFLE_PLUGIN(riffle::learned::Learned, "learned")

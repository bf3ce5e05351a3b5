// Real rows with known drift: each item is a row of a trace, drawn independently and with weights
// that change at chosen items. The correlations are the recording's, and the truth is exact.
#include <deque>

#include "truth.hpp"

namespace riffle::redraw {
namespace {

using trace::Stretch;

/// One batch. It never spans a drift.
struct Draws {
  std::vector<Row> rows;
  std::vector<double> selectivities;
};

class Redraw : public Workload {
  void declare(Declaration& plugin) override {
    plugin.summary = "Draws the rows of a trace at random, so that selectivities move as planned";
    plugin.param("path", path_, "The trace").path().required();
    plugin.param("items", wanted_items_, "Length of the stream; by default the trace's")
        .within(0, 1e15);
    plugin.param("drift[].at", drift_.at, "The first item with the new selectivity").at_least(0);
    plugin.param("drift[].filter", drift_.filter, "A filter of the trace");
    plugin
        .param("drift[].selectivity", drift_.selectivity,
               "Its selectivity, until a later drift names it")
        .within(0, 1);
    plugin
        .param("least_change", least_change_,
               "How far a filter that no drift names must move for monitors to be scored on it")
        .within(0, 1);
    plugin.param("told", told_, "Whether strategies are told the true starting selectivities");
    plugin.param("partial", partial_, "Whether to accept a recording that was not finished");
  }

  void open(Setup& setup) override {
    replay_.emplace(path_, partial_);
    read_rows();
    items_ = wanted_items_.value_or(replay_->items());
    schedule_.emplace(drift_, items_, rows_, replay_->filter_names());
    concept_ = schedule_->concept_at(0);
    next_drift_ = schedule_->next_drift(0);
    replay_->describe(setup, told_ ? concept_->selectivities() : std::vector<double>());
    setup.length(items_);
    setup.knows_truth();
    truth_.emplace(setup, *schedule_, least_change_);
    truth_->log_start(*concept_);
  }

  void read_rows() {
    if (replay_->items() == 0) replay_->file().refuse("has no items to draw; record some");
    while (std::ssize(rows_) < replay_->items()) {
      const Stretch& stretch = stretches_.emplace_back(
          replay_->read({std::ssize(rows_), replay_->items() - std::ssize(rows_)}));
      for (std::int64_t place = 0; place < stretch.rows.count; ++place)
        rows_.push_back({&stretch, place});
    }
  }

  Batch next(Context& context) override {
    if (next_item_ == items_) return Batch::end();
    if (next_item_ == next_drift_) drift();
    auto draws = std::make_shared<Draws>(Draws{{}, concept_->selectivities()});
    const std::int64_t stop = std::min({items_, next_drift_, next_item_ + kBatchRows});
    for (std::int64_t bytes = 0; next_item_ < stop && bytes < kBatchBytes; ++next_item_) {
      const std::int64_t row = concept_->draw(context.random());
      truth_->log_draw(next_item_, row);
      draws->rows.push_back(rows_[row]);
      bytes += replay_->batch_bytes(rows_[row]);
    }
    Batch batch = replay_->batch(draws->rows);
    batch.attach(std::move(draws));
    return batch;
  }

  void drift() {
    Concept next = schedule_->concept_at(next_item_);
    truth_->log_drift(next_item_, *concept_, next, schedule_->drifts_at(next_item_));
    concept_ = std::move(next);
    next_drift_ = schedule_->next_drift(next_item_);
  }

  Result evaluate(int filter, const Item& item) override {
    return replay_->evaluate(filter, item.attachment<Draws>().rows[item.row()]);
  }
  Result compute(int feature, const Item& item) override {
    return trace::Replay::compute(feature, item.attachment<Draws>().rows[item.row()]);
  }
  double true_selectivity(int filter, const Item& item) override {
    return item.attachment<Draws>().selectivities[filter];
  }

  static constexpr std::int64_t kBatchRows = 1024;

  std::string path_;
  std::optional<std::int64_t> wanted_items_;
  DriftParams drift_;
  double least_change_ = 0.02;
  bool told_ = false;
  bool partial_ = false;

  std::optional<trace::Replay> replay_;
  std::deque<Stretch> stretches_;
  std::vector<Row> rows_;
  std::optional<Schedule> schedule_;
  std::optional<Concept> concept_;
  std::optional<Truth> truth_;
  std::int64_t items_ = 0;
  std::int64_t next_item_ = 0;
  std::int64_t next_drift_ = 0;
};

}  // namespace
}  // namespace riffle::redraw

RIFFLE_PLUGIN(riffle::redraw::Redraw, "redraw")

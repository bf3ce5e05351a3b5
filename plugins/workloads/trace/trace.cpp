// Replays what `riffle record` stored: the same filters, features and queries give the same
// outcomes at the same costs, and nothing is computed again. docs/traces.md has the format.
#include <algorithm>
#include <optional>
#include <traces/replay.hpp>

#include "truth.hpp"

namespace riffle::trace {
namespace {

/// One batch.
struct Recorded {
  Stretch stretch;
  std::vector<double> true_selectivities;  ///< by row, then filter
};

class Trace : public Workload {
  void declare(Declaration& plugin) override {
    plugin.summary = "Replays the outcomes, features and costs that `riffle record` stored";
    plugin.param("path", path_, "The trace").path().required();
    plugin.param("partial", partial_, "Whether to accept a recording that was not finished");
  }

  void open(Setup& setup) override {
    replay_.emplace(path_, partial_);
    replay_->describe(setup);
    setup.length(replay_->items());
    TraceFile& file = replay_->file();
    truth_tables_.emplace(file, setup);
    if (file.has(TrueSelectivities::kTable)) {
      true_selectivities_.emplace(file, filter_count());
      setup.knows_truth();
    }
    if (file.has("/window_ends")) {
      window_ends_.emplace(file, "/window_ends", std::vector<std::string>{"warmup"});
      setup.ends_windows();
    }
  }

  Batch next(Context& /*context*/) override {
    if (window_ends_ && window_ends_->take_before(next_item_ + 1))
      return window_ends_->values()[0] != 0 ? Batch::end_of_warmup() : Batch::end_of_window();
    if (next_item_ == replay_->items()) return Batch::end();
    const std::int64_t stop =
        std::min(replay_->items(), window_ends_ ? window_ends_->next_item() : INT64_MAX);
    auto recorded =
        std::make_shared<Recorded>(Recorded{replay_->read({next_item_, stop - next_item_}), {}});
    const Stretch& stretch = recorded->stretch;
    next_item_ = stretch.rows.stop();
    truth_tables_->log_before(next_item_);
    if (true_selectivities_) recorded->true_selectivities = true_selectivities_->of(stretch.rows);

    std::vector<Row> rows(stretch.rows.count);
    for (std::int64_t place = 0; place < stretch.rows.count; ++place)
      rows[place] = {&stretch, place};
    Batch batch = replay_->batch(rows);
    batch.attach(std::move(recorded));
    return batch;
  }

  Result evaluate(int filter, const Item& item) override {
    return replay_->evaluate(filter, row_of(item));
  }
  Result compute(int feature, const Item& item) override {
    return Replay::compute(feature, row_of(item));
  }
  double true_selectivity(int filter, const Item& item) override {
    return item.attachment<Recorded>().true_selectivities[item.row() * filter_count() + filter];
  }

  static Row row_of(const Item& item) { return {&item.attachment<Recorded>().stretch, item.row()}; }
  std::int64_t filter_count() const { return std::ssize(replay_->filter_names()); }

  std::string path_;
  bool partial_ = false;

  std::optional<Replay> replay_;
  std::optional<TruthTables> truth_tables_;
  std::optional<TrueSelectivities> true_selectivities_;
  std::optional<ItemCursor> window_ends_;
  std::int64_t next_item_ = 0;
};

}  // namespace
}  // namespace riffle::trace

RIFFLE_PLUGIN(riffle::trace::Trace, "trace")

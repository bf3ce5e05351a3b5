// Many files of timestamped readings, aligned on time, as in FilAda's traffic experiment. An item
// is a moment at which some stream has a reading, and each stream has one filter: its reading
// against a threshold.
#include <algorithm>
#include <common/random_queries.hpp>
#include <iterator>
#include <riffle/workload.hpp>
#include <tabular/comparison.hpp>
#include <tabular/dates.hpp>

#include "readings.hpp"

namespace {

using namespace riffle;
using streams::Reading;
using streams::Time;

struct Stream {
  std::vector<Reading> readings;
  double threshold = kUnknown;
  double selectivity = kUnknown;  ///< over all the items
};

class Streams : public Workload {
  void declare(Declaration& plugin) override {
    plugin.summary = "Files of timestamped readings, aligned on time, with a filter for each";
    plugin.param("paths", paths_, "The files, one for each stream; wildcards are expanded")
        .path()
        .required();
    plugin.param("time", loader_.time_column, "The column of dates, or of numbers").required();
    plugin.param("value", loader_.value_column, "The column of readings").required();
    plugin.param("step", step_, "Rounds times down to a multiple of this many seconds")
        .duration()
        .above(0);
    plugin.param("gaps", gaps_, "Whether a gap holds the last reading, or is missing and so false")
        .one_of({"hold", "missing"});
    plugin.param("compare", compare_, "A filter is true if: reading COMPARE threshold")
        .one_of({"<", "<=", "==", "!=", ">=", ">"});
    plugin.param("threshold", thresholds_, "One threshold for all the streams, or one for each");
    plugin
        .param("quantile", quantile_,
               "Takes each stream's threshold from its own readings; 0.5 if neither is given")
        .within(0, 1);
    plugin.param("cost", cost_, "Of each filter").at_least(0);
    plugin.param("queries", queries_, "How many random queries, if the experiment has none")
        .within(1, 1'000'000);
    plugin.param("popularity", popularity_, "How many of them each filter is in").at_least(0);
    plugin.param("told", told_,
                 "Whether strategies start from each filter's selectivity over the whole stream");
    options_.declare(plugin);
  }

  void open(Setup& setup) override {
    check_parameters();
    comparison_ = *tabular::comparison_named(compare_);
    const std::vector<std::string> names = streams::stream_names(paths_);
    load(setup);
    doubles_suffice_ = loader_.dated() || std::ranges::all_of(times_, &Time::fits_a_double);

    std::vector<Column> columns{{"time", loader_.dated() ? Value::Type::Text : Value::Type::Real}};
    const Table truth = setup.table({.name = "streams",
                                     .description = "Each stream's filter, over all the items",
                                     .columns = {{"filter", "Row of /filters", "", true},
                                                 {"threshold", "What readings are compared with"},
                                                 {"selectivity", "Share of the items that pass"}},
                                     .truth = true});
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      Stream& stream = streams_[i];
      stream.selectivity = selectivity_of(stream);
      const int filter = setup.add_filter({names[i], cost_, told_ ? stream.selectivity : kUnknown});
      truth.add(0, {static_cast<double>(filter), stream.threshold, stream.selectivity});
      columns.push_back({names[i], Value::Type::Real});
    }
    setup.columns(std::move(columns));
    setup.length(std::ssize(times_));
    setup.knows_truth();
    common::add_random_queries(setup, setup.random().fork(), static_cast<int>(streams_.size()),
                               queries_, popularity_);
  }

  Batch next(Context& /*context*/) override {
    const std::size_t most = 1 + kBatchBytes / (sizeof(double) * (streams_.size() + 4));
    const auto times =
        std::span(times_).subspan(next_item_, std::min(most, times_.size() - next_item_));
    if (times.empty()) return Batch::end();
    next_item_ += times.size();

    Batch batch(std::ssize(times));
    batch.add_column(time_column(times));
    auto outcomes = std::make_shared<Outcomes>();
    for (const Stream& stream : streams_) {
      ColumnBuilder column(Value::Type::Real);
      std::vector<bool>& passed = outcomes->emplace_back();
      for (const double value : values_at(stream, times)) {
        column.add_real(value);
        passed.push_back(passes(stream, value));
      }
      batch.add_column(std::move(column));
    }
    batch.attach(std::move(outcomes));
    return batch;
  }

  Result evaluate(int filter, const Item& item) override {
    return item.attachment<const Outcomes>()[filter][item.row()];
  }

  double true_selectivity(int filter, const Item& /*item*/) override {
    return filter < std::ssize(streams_) ? streams_[filter].selectivity : kUnknown;
  }

  ColumnBuilder time_column(std::span<const Time> times) const {
    ColumnBuilder column(loader_.dated() ? Value::Type::Text : Value::Type::Real);
    ExactBuilder exact;
    for (const Time& time : times) {
      if (loader_.dated()) {
        column.add_text(tabular::iso_date(time.exact()));
        continue;
      }
      exact.clear();
      using Kind = ExactValue::Kind;
      if (!doubles_suffice_)
        exact.put(time.billionths == 0 ? Kind::WideInteger : Kind::Decimal, time.digits());
      column.add_value(Value::of_real(time.rounded()), exact.view());
    }
    return column;
  }

  void check_parameters() const {
    if (paths_.empty()) throw BadInput("name at least one file", "paths");
    if (step_ && step() == ExactTime{}) throw BadInput("a step is from 1e-9 to 2^63", "step");
    if (quantile_ && !thresholds_.empty()) {
      throw BadInput("give \"threshold\" or \"quantile\", not both", "quantile");
    }
    if (thresholds_.size() > 1 && thresholds_.size() != paths_.size()) {
      throw BadInput("there are " + std::to_string(thresholds_.size()) + " thresholds for " +
                         std::to_string(paths_.size()) + " streams; give one, or one for each",
                     "threshold");
    }
  }

  void load(const Setup& setup) {
    // Hundreds of files from one exporter would each earn the same warning.
    constexpr int kWarningsShown = 5;
    int warnings = 0;
    const auto warn = [&](const std::string& message) {
      if (++warnings <= kWarningsShown) setup.warn(message);
    };
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      Stream& stream = streams_.emplace_back(loader_.load({paths_[i], options_, warn}));
      stream.threshold = thresholds_.empty()
                             ? streams::quantile_of(stream.readings, quantile_.value_or(0.5))
                             : thresholds_[i % thresholds_.size()];
      add_times(stream.readings);
    }
    if (warnings > kWarningsShown) {
      setup.warn("and " + std::to_string(warnings - kWarningsShown) +
                 " more warnings about the streams' files");
    }
  }

  ExactTime step() const {
    return ExactTime::of_number(Value::of_real(step_.value_or(0))).value_or(ExactTime{});
  }

  void add_times(std::vector<Reading>& readings) {
    const auto known = std::ssize(times_);
    const ExactTime grid = step();
    for (Reading& reading : readings) {
      if (step_) reading.time = reading.time.floor(grid);
      times_.push_back(reading.time);
    }
    std::ranges::inplace_merge(times_, times_.begin() + known);
    times_.erase(std::unique(times_.begin(), times_.end()), times_.end());
  }

  /// NaN where the stream has no value. Of several readings in one step, the latest counts.
  std::vector<double> values_at(const Stream& stream, std::span<const Time> times) const {
    std::vector<double> values;
    if (times.empty()) return values;
    const bool hold = gaps_ == "hold";
    auto later = std::ranges::lower_bound(stream.readings, times.front(), {}, &Reading::time);
    for (const Time& time : times) {
      while (later != stream.readings.end() && later->time <= time) ++later;
      const bool known =
          later != stream.readings.begin() && (hold || std::prev(later)->time == time);
      values.push_back(known ? std::prev(later)->value : kUnknown);
    }
    return values;
  }

  bool passes(const Stream& stream, double value) const {
    return tabular::holds(comparison_, value <=> stream.threshold);
  }

  double selectivity_of(const Stream& stream) const {
    const auto passed = std::ranges::count_if(values_at(stream, times_),
                                              [&](double value) { return passes(stream, value); });
    return static_cast<double>(passed) / std::max(1.0, static_cast<double>(times_.size()));
  }

  using Outcomes = std::vector<std::vector<bool>>;  ///< of each filter, for each row of a batch

  std::vector<std::string> paths_;
  std::optional<double> step_;
  std::string gaps_ = "hold";
  std::string compare_ = "<";
  std::vector<double> thresholds_;
  std::optional<double> quantile_;
  double cost_ = 1;
  int queries_ = 150;
  Range<int> popularity_{20, 30};
  bool told_ = false;
  tabular::Options options_;

  streams::Loader loader_;
  tabular::Comparison comparison_{};
  std::vector<Stream> streams_;
  std::vector<Time> times_;
  bool doubles_suffice_ = true;  ///< if not, the time column has exact forms
  std::size_t next_item_ = 0;
};

}  // namespace

RIFFLE_PLUGIN(Streams, "streams")

// An experiment with its plugins created and every check passed, ready to run once.
#pragma once

#include <deque>
#include <optional>

#include "engine/overload_schedule.hpp"
#include "experiment/experiment.hpp"
#include "run/recall_estimate.hpp"

namespace riffle::host {

class PreparedRun : boost::noncopyable {
 public:
  /// Throws an InputError for bad input. It evaluates nothing and writes nothing.
  PreparedRun(Experiment experiment, WarningHandler warn);
  ~PreparedRun() { destroy_plugins(); }

  /// If this throws, the sinks have still had every item that was finished, and its window.
  Ending execute(std::vector<Sink*> sinks, const std::atomic<bool>& stop);
  /// The same in stages: each ends with nothing once `enough` is set. Go on until there is an end.
  void connect(std::vector<Sink*> sinks) { channel_.connect(std::move(sinks)); }
  std::optional<Ending> proceed(const std::atomic<bool>& stop, const std::atomic<bool>& enough);

  const Experiment& experiment() const { return experiment_; }
  const Problem& problem() const { return problem_; }
  const Engine& engine() const { return *engine_; }
  /// Empty without [overload].
  const std::optional<OverloadSchedule>& overload() const { return overload_; }
  const Stream& stream() const { return *stream_; }
  /// These two are for a caller that walks the stream by its own schedule, in place of execute().
  Stream& stream() { return *stream_; }
  Engine& engine() { return *engine_; }
  /// The rows of /plugins: the workload, features, filters, orderer, monitors, updater, and the
  /// gate or shedder.
  const std::deque<Instance>& plugins() const { return plugins_; }
  /// Sorted, each once.
  std::vector<std::filesystem::path> input_files() const;
  bool has_oracle() const;
  bool costs_are_seconds() const { return evaluator_->till().costs_are_seconds(); }
  const Evaluator& evaluator() const { return *evaluator_; }
  std::optional<std::int64_t> expected_items() const;
  /// Empty without [promise].
  std::vector<RecallEstimate> recalls() const;

 private:
  void prepare();
  Instance& add_plugin(const PluginUse& use);
  void add_features();
  void add_filters();
  void add_queries();
  void destroy_plugins();

  Experiment experiment_;
  Channel channel_;
  Problem problem_;
  std::deque<Instance> plugins_;
  std::optional<Stream> stream_;
  std::optional<Evaluator> evaluator_;
  std::optional<Books> books_;
  std::optional<Engine> engine_;
  std::optional<OverloadSchedule> overload_;
  std::optional<Schedule> in_arrival_order_;
  std::optional<Walk> walk_;
};

}  // namespace riffle::host

#include "trace/recording.hpp"

#include <unistd.h>

#include "trace/identity.hpp"
#include "trace/trace_writer.hpp"

namespace riffle::host {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kCommitInterval{1};

/// Holds the results that were paid for, and are not in the trace yet.
std::string side_file(const fs::path& trace) { return fs::absolute(trace).string() + ".paid"; }

void remove_side_file(const fs::path& trace) {
  for (const char* suffix : {"", "-wal", "-shm"}) fs::remove(side_file(trace) + suffix);
}

/// The first item with an error that another attempt may mend; or else the trace's length.
std::int64_t first_to_retry(const EarlierTrace& earlier, const PreparedRun& run, bool every_error) {
  std::int64_t first = earlier.items();
  for (const TraceErrors& errors : find_errors(earlier, run.problem())) {
    if (every_error ? run.evaluator().is_costly(errors.is_feature, errors.index)
                    : is_outage(errors, run))
      first = std::min(first, errors.first_item);
  }
  return first;
}

/// A trace is never extended in place. Its committed rows go into a draft, which takes the trace's
/// name once it has them all.
class Recording final : Schedule, Sink {
 public:
  Recording(PreparedRun& run, const RecordingPlan& plan, const std::string& identity)
      : Schedule(run.engine()),
        run_(run),
        plan_(plan),
        path_(fs::weakly_canonical(plan.path)),
        draft_{fmt::format("{}.{}.part", path_.string(), getpid())},
        writer_(draft_.path, run, plan.columns) {
    writer_.file().set("identity", identity);
    writer_.file().set("plugins_hash", evaluating_plugins_hash(run));
    writer_.file().set("stream_ended", std::int64_t{0});
    run.engine().books().channel.connect({&writer_, this});
  }
  ~Recording() override { engine_.books().channel.connect({}); }

  /// The items before `sound` are copied. The others keep all but their errors.
  void build_on(EarlierTrace earlier, std::int64_t sound) {
    earlier_items_ = earlier.items();
    adopted_ = sound;
    writer_.adopt(earlier, sound);
    if (sound < earlier_items_)
      results_.emplace(earlier_.emplace(std::move(earlier)), run_.problem());
  }

  Recorded execute(const std::atomic<bool>& stop) {
    const Experiment& experiment = run_.experiment();
    const bool results_wait = results_ || experiment.in_flight > 1 || experiment.budget ||
                              fs::exists(side_file(plan_.path));
    if (results_wait && !experiment.remember && !experiment.workload.piped_input())
      engine_.books().evaluator.dispatcher().remember_in(Node::of_text(side_file(plan_.path)));
    if (results_) engine_.books().evaluator.dispatcher().expect_errors();
    Ending ending{};
    try {
      engine_.evaluate_everything();
      engine_.start();
      ending = Walk(run_.stream(), engine_, *this, experiment.limit, stop).to_the_end();
    } catch (const std::exception& cause) {
      close_failed(cause.what());
      throw;
    }
    if (!caught_up()) {
      if (ending != Ending::Complete) return {ending, earlier_items_, earlier_items_};
      throw InputError(fmt::format(
          "{} has {} items, but the stream now ends after {}; pass --force to record it again",
          plan_.path.string(), earlier_items_, writer_.items()));
    }
    commit();
    if (ending == Ending::Complete && run_.stream().ended())
      writer_.file().set("stream_ended", std::int64_t{1});
    set_status(ending == Ending::Complete ? "complete" : "interrupted");
    return {ending, earlier_items_, writer_.items()};
  }

 private:
  struct Draft : private boost::noncopyable {
    explicit Draft(fs::path name) : path(std::move(name)) { fs::remove(path); }
    ~Draft() { unlink(path.c_str()); }
    fs::path path;
  };

  /// What an earlier recording paid for is not evaluated again.
  bool offer(const std::shared_ptr<HeldBatch>& batch, std::int64_t row) override {
    if (++offered_ > adopted_) return Schedule::offer(batch, row);
    writer_.add_adopted(batch->item(row));
    on_pause();
    return true;
  }
  void end_window(bool warmup) override { writer_.end_window(offered_, warmup); }
  void admitted(ItemState& item) override {
    if (item.raw.index < earlier_items_) results_->hand_to(item);
  }
  void decided(ItemState& item) override { writer_.add(item); }

  bool caught_up() const { return writer_.items() >= earlier_items_; }

  void on_pause() override {
    plan_.progress(writer_.items());
    if (caught_up() && (!published_ || Clock::now() - last_commit_ >= kCommitInterval)) commit();
  }

  void commit() {
    writer_.file().commit(writer_.items());
    last_commit_ = Clock::now();
    if (published_) return;
    fs::rename(draft_.path, path_);
    published_ = true;
    results_.reset();
    earlier_.reset();  // so that its space is freed
  }

  void set_status(const char* status) {
    writer_.file().set("cost_unit", run_.costs_are_seconds() ? "s" : "");
    writer_.file().set("status", status);
    writer_.file().flush();
  }

  void close_failed(const std::string& cause) {
    if (!published_ && (!caught_up() || writer_.items() == 0)) return;
    try {
      commit();
      writer_.file().set("error", cause);
      set_status("failed");
    } catch (const std::exception& second) {
      throw std::runtime_error(
          fmt::format("{}; and the trace could not be closed ({})", cause, second.what()));
    }
  }

  PreparedRun& run_;
  const RecordingPlan& plan_;
  fs::path path_;
  Draft draft_;
  TraceWriter writer_;
  std::optional<EarlierTrace> earlier_;
  std::optional<EarlierResults> results_;
  std::int64_t earlier_items_ = 0;
  std::int64_t adopted_ = 0;
  std::int64_t offered_ = 0;
  bool published_ = false;
  Clock::time_point last_commit_;
};

void require_same_experiment(const EarlierTrace& earlier, const PreparedRun& run,
                             const std::string& identity) {
  if (const std::string part = first_difference(earlier.text("identity"), identity); !part.empty())
    earlier.refuse(fmt::format("is a trace of another experiment: it differs in its {}", part));
  if (run.experiment().workload.piped_input())
    earlier.refuse("was recorded from a pipe, so it cannot be continued");
}

bool has_every_item(const EarlierTrace& earlier, const std::optional<std::int64_t>& limit) {
  if (limit && earlier.items() > *limit) {
    if (earlier.text("status") == "complete") return true;
    earlier.refuse(fmt::format("is unfinished, and its {} items are more than limit = {}",
                               earlier.items(), *limit));
  }
  return earlier.text("status") == "complete" &&
         (earlier.integer("stream_ended") == 1 || limit == earlier.items());
}

Recorded record_or_continue(PreparedRun& run, const RecordingPlan& plan,
                            const std::atomic<bool>& stop) {
  const std::string identity = trace_identity(run, plan.columns);
  if (plan.replace || !fs::exists(plan.path) || fs::is_empty(plan.path))
    return Recording(run, plan, identity).execute(stop);

  EarlierTrace earlier(plan.path);
  require_same_experiment(earlier, run, identity);
  const std::optional<std::int64_t> limit = run.experiment().limit;
  const std::int64_t sound =
      first_to_retry(earlier, run, plan.redo_errors || run.experiment().remember);
  if (has_every_item(earlier, limit) &&
      (sound == earlier.items() || (limit && *limit < earlier.items())))
    return {Ending::Complete, earlier.items(), earlier.items()};
  // Refusing would throw the earlier work away after every rebuild.
  if (earlier.text("plugins_hash") != evaluating_plugins_hash(run)) {
    run.engine().books().channel.warn(
        "a workload or filter plugin was rebuilt since this trace was begun; if its outcomes "
        "changed, record again with --force");
  }
  Recording recording(run, plan, identity);
  recording.build_on(std::move(earlier), sound);
  return recording.execute(stop);
}

}  // namespace

bool is_outage(const TraceErrors& errors, const PreparedRun& run) {
  constexpr std::int64_t kOutageLength = 3;
  return run.evaluator().is_costly(errors.is_feature, errors.index) &&
         (run.problem().chargeable(errors.is_feature, errors.index).calls ||
          errors.most_in_a_row >= kOutageLength);
}

Recorded record_trace(PreparedRun& run, const RecordingPlan& plan, const std::atomic<bool>& stop) {
  if (plan.replace) remove_side_file(plan.path);
  Recorded recorded = record_or_continue(run, plan, stop);
  if (recorded.ending == Ending::Complete) remove_side_file(plan.path);
  recorded.errors = find_errors(EarlierTrace(plan.path), run.problem());
  return recorded;
}

}  // namespace riffle::host

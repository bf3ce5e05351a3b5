#include "trace/recording.hpp"

#include <unistd.h>

#include "trace/identity.hpp"
#include "trace/trace_writer.hpp"

namespace riffle::host {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kCommitInterval{1};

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

  Recorded execute(std::optional<EarlierTrace> earlier, const std::atomic<bool>& stop) {
    const std::int64_t earlier_items = earlier ? earlier->items() : 0;
    if (earlier) writer_.adopt(*earlier);
    earlier.reset();  // so that its space is freed when the draft replaces it
    Ending ending{};
    try {
      engine_.evaluate_everything();
      engine_.start();
      ending = walk_stream(run_.stream(), engine_, *this, run_.experiment().limit, stop);
    } catch (const std::exception& cause) {
      close_failed(cause.what());
      throw;
    }
    if (!writer_.caught_up()) {
      if (ending == Ending::Interrupted) return {ending, earlier_items, earlier_items};
      throw InputError(fmt::format(
          "{} has {} items, but the stream now ends after {}; pass --force to record it again",
          plan_.path.string(), earlier_items, writer_.items()));
    }
    commit();
    if (ending == Ending::Complete && run_.stream().ended())
      writer_.file().set("stream_ended", std::int64_t{1});
    set_status(ending == Ending::Complete ? "complete" : "interrupted");
    return {ending, earlier_items, writer_.items()};
  }

 private:
  struct Draft : private boost::noncopyable {
    explicit Draft(fs::path name) : path(std::move(name)) { fs::remove(path); }
    ~Draft() { unlink(path.c_str()); }
    fs::path path;
  };

  /// What an earlier recording paid for is not evaluated again.
  bool offer(const std::shared_ptr<HeldBatch>& batch, std::int64_t row) override {
    if (writer_.caught_up()) return Schedule::offer(batch, row);
    writer_.add_adopted(batch->item(row));
    on_pause();
    return true;
  }
  void end_window(bool warmup) override { writer_.end_window(warmup); }
  void decided(ItemState& item) override { writer_.add(item); }

  void on_pause() override {
    plan_.progress(writer_.items());
    if (writer_.caught_up() && (!published_ || Clock::now() - last_commit_ >= kCommitInterval))
      commit();
  }

  void commit() {
    writer_.file().commit(writer_.items());
    last_commit_ = Clock::now();
    if (!published_) fs::rename(draft_.path, path_);
    published_ = true;
  }

  void set_status(const char* status) {
    writer_.file().set("cost_unit", run_.costs_are_seconds() ? "s" : "");
    writer_.file().set("status", status);
    writer_.file().flush();
  }

  void close_failed(const std::string& cause) {
    if (!published_) return;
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

}  // namespace

Recorded record_trace(PreparedRun& run, const RecordingPlan& plan, const std::atomic<bool>& stop) {
  const std::string identity = trace_identity(run, plan.columns);
  if (plan.replace || !fs::exists(plan.path) || fs::is_empty(plan.path))
    return Recording(run, plan, identity).execute(std::nullopt, stop);

  std::optional<EarlierTrace> earlier(plan.path);
  require_same_experiment(*earlier, run, identity);
  if (has_every_item(*earlier, run.experiment().limit))
    return {Ending::Complete, earlier->items(), earlier->items()};
  // Refusing would throw the earlier work away after every rebuild.
  if (earlier->text("plugins_hash") != evaluating_plugins_hash(run)) {
    run.engine().books().channel.warn(
        "a workload or filter plugin was rebuilt since this trace was begun; if its outcomes "
        "changed, record again with --force");
  }
  return Recording(run, plan, identity).execute(std::move(earlier), stop);
}

}  // namespace riffle::host

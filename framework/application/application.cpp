// An application's run is an experiment whose workload is the application.
#include <dlfcn.h>

#include <riffle/application.hpp>
#include <riffle/workload.hpp>
#include <set>

#include "experiment/toml_reader.hpp"
#include "run/log_writer.hpp"

namespace riffle::detail {
namespace {

using host::InputError;
using host::Node;

constexpr const char* kWorkloadName = "application";

/// The application's side of one run. It keeps what the application throws, because no exception
/// crosses the plugin boundary.
struct Caller {
  const Application& application;
  const std::function<const void*()>& next;
  std::exception_ptr thrown{};

  template <class Function, class... Arguments>
  auto call(const Function& function, const Arguments&... arguments) {
    try {
      return function(arguments...);
    } catch (...) {
      thrown = std::current_exception();
      throw;
    }
  }
};

/// The SDK constructs a plugin without arguments, so the workload finds its caller here.
thread_local Caller* caller_being_prepared = nullptr;

class ApplicationWorkload : public Workload {
 public:
  void declare(Declaration& plugin) override { plugin.summary = "An application's own items"; }

  void open(Setup& setup) override {
    caller_ = std::exchange(caller_being_prepared, nullptr);
    for (const Application::Filter& filter : caller_->application.filters)
      setup.add_filter({filter.name});
  }

  /// One item a batch, so that each is answered before the next is asked for.
  Batch next(Context& /*context*/) override {
    item_ = caller_->call(caller_->next);
    return item_ != nullptr ? Batch(1) : Batch::end();
  }

  Result evaluate(int filter, const Item& /*item*/) override {
    return caller_->call(caller_->application.filters[filter].test, item_);
  }

 private:
  Caller* caller_ = nullptr;
  const void* item_ = nullptr;
};

class AnswerSink : public host::Sink {
 public:
  AnswerSink(Caller& caller, const std::function<void(const ItemAnswer&)>& on_answer)
      : caller_(caller), on_answer_(on_answer) {}

  void on_item(const host::ItemRecord& item) override {
    caller_.call(on_answer_, ItemAnswer{item.matches, item.errors, item.cost});
  }

 private:
  Caller& caller_;
  const std::function<void(const ItemAnswer&)>& on_answer_;
};

void require_distinct(const Node& table, const char* what) {
  std::set<std::string_view> names;
  for (const Node& entry : table.children) {
    if (names.insert(entry.key).second) continue;
    throw InputError(fmt::format("two {} are called \"{}\"; rename one", what, entry.key));
  }
}

/// Costs, guards and queries go in as an experiment's would, to be checked by the same code.
Node as_experiment(const Application& application, const std::string& settings) {
  Node experiment = host::parse_toml(settings, {"settings", "."});
  experiment.allow_only({"strategy", "seed", "window", "calibrate", "limit", "log", "compression"},
                        "an application's run");
  experiment.set("workload", Node()).set("plugin", Node::of_text(kWorkloadName));

  Node filters;
  for (const auto& [name, test, options] : application.filters) {
    Node& entry = filters.children.emplace_back();
    entry.key = name;
    if (!std::isnan(options.cost)) entry.set("cost", Node::of_real(options.cost));
    if (!std::isnan(options.selectivity))
      entry.set("selectivity", Node::of_real(options.selectivity));
    if (!options.after.empty()) entry.set("after", Node::of_texts(options.after));
  }
  require_distinct(experiment.set("filters", std::move(filters)), "filters");

  if (application.queries.empty()) throw InputError("there is no query; call add_query first");
  Node queries;
  for (const auto& [name, members] : application.queries)
    queries.children.emplace_back(Node::of_texts(members)).key = name;
  require_distinct(experiment.set("queries", std::move(queries)), "queries");
  return experiment;
}

/// Beside this library, since the running program is the application.
std::filesystem::path shipped_plugins() {
  Dl_info library{};
  dladdr(kWorkloadName, &library);
  return std::filesystem::canonical(library.dli_fname).parent_path() / "riffle" / "plugins";
}

void warn_on_stderr(const std::string& message) {
  fmt::print(stderr, "riffle: warning: {}\n", host::printable(message));
}

RunTotals run_for(Caller& caller, host::Sink& answers, const RunOptions& options) {
  static const auto workload = describe<ApplicationWorkload>(kWorkloadName);
  static const std::filesystem::path shipped = shipped_plugins();
  host::Registry registry({options.plugin_path.begin(), options.plugin_path.end()}, shipped);
  registry.add(&workload->raw);
  host::Experiment experiment =
      host::resolve_experiment(as_experiment(caller.application, options.settings), {}, registry);
  caller_being_prepared = &caller;
  host::PreparedRun run(std::move(experiment), options.warn ? options.warn : warn_on_stderr);

  const std::atomic<bool> never_stop{false};
  if (options.log_file.empty()) {
    run.execute({&answers}, never_stop);
  } else {
    if (std::filesystem::exists(options.log_file))
      throw InputError(options.log_file + " exists already; remove it, or choose another name");
    host::LogWriter log(options.log_file, run);
    host::run_into_log(run, log, {&answers}, never_stop);
  }
  const host::Ledger& ledger = run.engine().ledger();
  return {ledger.items(), ledger.total().evaluations(), ledger.total().cost};
}

}  // namespace

RunTotals Application::run(const std::function<const void*()>& next,
                           const std::function<void(const ItemAnswer&)>& on_answer,
                           const RunOptions& options) const {
  Caller caller{*this, next};
  AnswerSink answers(caller, on_answer);
  try {
    return run_for(caller, answers, options);
  } catch (const InputError& mistake) {
    throw std::invalid_argument(mistake.what());
  } catch (...) {
    if (caller.thrown) std::rethrow_exception(caller.thrown);
    throw;
  }
}

}  // namespace riffle::detail

// An application's run is an experiment whose workload is the application.
#include <dlfcn.h>

#include <riffle/application.hpp>
#include <riffle/workload.hpp>
#include <set>

#include "called_filter.hpp"
#include "experiment/toml_reader.hpp"
#include "run/log_writer.hpp"
#include "run/summary.hpp"

namespace riffle::detail {
namespace {

using host::InputError;
using host::Node;

constexpr const char* kWorkloadName = "application";

/// The application's side of one run. It keeps what the application throws, because no exception
/// crosses the plugin boundary.
struct Caller : CalledFilter::Source, boost::noncopyable {
  using Next = std::function<SharedItems::Held()>;

  Caller(const Application& application, const Additions& additions, const Next& next)
      : Source{&additions, std::make_shared<SharedItems>()},
        application(application),
        next(next),
        outer(std::exchange(CalledFilter::source, this)) {}
  ~Caller() {
    items->close();
    CalledFilter::source = outer;
  }

  template <class Function, class... Arguments>
  auto call(const Function& function, const Arguments&... arguments) {
    try {
      return function(arguments...);
    } catch (...) {
      thrown = std::current_exception();
      throw;
    }
  }

  const Application& application;
  const Next& next;
  Source* outer;  ///< of a run from within which this one was started
  std::exception_ptr thrown;
};

class ApplicationWorkload : public Workload {
 public:
  void declare(Declaration& plugin) override { plugin.summary = "An application's own items"; }

  void open(Setup& setup) override {
    caller_ = static_cast<Caller*>(CalledFilter::source);
    if (caller_->additions->key) setup.columns({{kKeyColumn, Value::Type::Bytes}});
    for (const Application::Filter& filter : caller_->application.filters) {
      if (!filter.test) continue;
      setup.add_filter({filter.name});
      own_.push_back(&filter);
    }
  }

  /// One item a batch, so that none is asked for before there is room for it.
  Batch next(Context& /*context*/) override {
    const Additions& additions = *caller_->additions;
    if (additions.item_is_ready && !caller_->call(additions.item_is_ready)) return Batch::not_yet();
    SharedItems::Held item = caller_->call(caller_->next);
    if (!item) return Batch::end();
    Batch batch(1);
    if (additions.key) {
      ColumnBuilder keys(Value::Type::Bytes);
      keys.add_text(caller_->call(additions.key, item.get()));
      batch.add_column(std::move(keys));
    }
    caller_->items->add(arrived_++, std::move(item));
    return batch;
  }

  Result evaluate(int filter, const Item& item) override {
    return caller_->call(own_[filter]->test, caller_->items->at(item.index()).get());
  }

 private:
  Caller* caller_ = nullptr;
  std::vector<const Application::Filter*> own_;  ///< those without calls
  std::int64_t arrived_ = 0;
};

class AnswerSink : public host::Sink {
 public:
  using Handler = std::function<void(const void*, const ItemAnswer&)>;

  AnswerSink(Caller& caller, const Handler& on_answer) : caller_(caller), on_answer_(on_answer) {}

  void on_item(const host::ItemRecord& item) override {
    caller_.call(on_answer_, caller_.items->at(item.index).get(),
                 ItemAnswer{item.matches, item.errors, item.cost});
    caller_.items->drop(item.index);
  }

 private:
  Caller& caller_;
  const Handler& on_answer_;
};

void require_distinct(const Node& table, const char* what) {
  std::set<std::string_view> names;
  for (const Node& entry : table.children) {
    if (names.insert(entry.key).second) continue;
    throw InputError(fmt::format("two {} are called \"{}\"; rename one", what, entry.key));
  }
}

/// Costs, guards and queries go in as an experiment's would, to be checked by the same code.
Node as_experiment(const Caller& caller, const std::string& settings) {
  const Application& application = caller.application;
  Node experiment = host::parse_toml(settings, {"settings", "."});
  experiment.allow_only({"strategy", "seed", "window", "calibrate", "limit", "log", "compression",
                         "in_flight", "budget", "remember"},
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
  for (std::int64_t index = 0; const Additions::Called& called : caller.additions->called) {
    Node& entry = filters.children.at(called.filter);
    entry.set(kWorkloadName, Node::of_integer(index++));
    const std::string table = "calls = {" + called.settings + "}";
    entry.set("calls", *host::parse_toml(table, {"the calls of " + entry.key, "."}).find("calls"));
  }
  if (experiment.find("remember") != nullptr && !caller.additions->key)
    throw InputError("\"remember\" needs a key for each item; call identify_by first");
  require_distinct(experiment.set("filters", std::move(filters)), "filters");

  if (application.queries.empty()) throw InputError("there is no query; call add_query first");
  Node queries;
  for (const auto& [name, members] : application.queries)
    queries.children.emplace_back(Node::of_texts(members)).key = name;
  for (const auto& [query, text, from, until] : caller.additions->formulas) {
    Node& entry = queries.children.at(query);
    entry.kind = Node::Kind::Table;
    entry.set("formula", Node::of_text(text));
    entry.set("from", Node::of_integer(from));
    entry.set("until", Node::of_integer(until));
  }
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
  static const auto called = describe<CalledFilter>(kWorkloadName);
  registry.add(&workload->raw);
  registry.add(&called->raw);
  host::Experiment experiment =
      host::resolve_experiment(as_experiment(caller, options.settings), {}, registry);
  host::PreparedRun run(std::move(experiment), options.warn ? options.warn : warn_on_stderr);

  const std::atomic<bool> never_stop{false};
  host::Ending ending{};
  if (options.log_file.empty()) {
    ending = run.execute({&answers}, never_stop);
  } else {
    if (std::filesystem::exists(options.log_file))
      throw InputError(options.log_file + " exists already; remove it, or choose another name");
    host::LogWriter log(options.log_file, run);
    ending = host::run_into_log(run, log, {&answers}, never_stop);
  }
  if (ending != host::Ending::Complete)
    throw std::runtime_error("the run was " + host::why_it_ended(ending, run));
  const host::Ledger& ledger = run.engine().ledger();
  return {ledger.items(), ledger.total().evaluations(), ledger.total().cost};
}

}  // namespace

RunTotals Application::run(const std::function<const void*()>& next,
                           const std::function<void(const ItemAnswer&)>& on_answer,
                           const RunOptions& options) const {
  int held = 0;
  const auto borrow = [&] {
    if (held++ > 0) throw std::logic_error("build the application again to use in_flight");
    return SharedItems::Held(SharedItems::Held(), next());
  };
  const auto answered = [&](const void* /*item*/, const ItemAnswer& answer) {
    held = 0;
    on_answer(answer);
  };
  return run(Additions(), borrow, answered, options);
}

RunTotals Application::run(const Additions& additions, const Caller::Next& next,
                           const AnswerSink::Handler& on_answer, const RunOptions& options) const {
  Caller caller(*this, additions, next);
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

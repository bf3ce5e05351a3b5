// Plugins that use every public name of the SDK's C++ headers, and log what they are told.
#include <riffle/abi.h>
#include <riffle/arrow_abi.h>

#include <riffle/batch.hpp>
#include <riffle/context.hpp>
#include <riffle/declaration.hpp>
#include <riffle/filter.hpp>
#include <riffle/item.hpp>
#include <riffle/monitor.hpp>
#include <riffle/orderer.hpp>
#include <riffle/plugin.hpp>
#include <riffle/random.hpp>
#include <riffle/run.hpp>
#include <riffle/shedder.hpp>
#include <riffle/simd.hpp>
#include <riffle/strategy.hpp>
#include <riffle/updater.hpp>
#include <riffle/value.hpp>
#include <riffle/workload.hpp>

namespace {

// No using-directive: a name that a later SDK adds must not collide with one of this file.
using riffle::Outcome;
using riffle::Run;
using riffle::Value;

RIFFLE_VECTORISED double mix(double sum, double value) { return sum / 2 + value; }

/// One number that depends on every value and on its place.
template <class T>
double fold(const T& values) {
  if constexpr (std::is_convertible_v<T, const char*>) {
    return fold(std::string_view(values));
  } else if constexpr (requires { values.begin(); }) {
    double sum = 1;
    for (const auto value : values) sum = mix(sum, fold(value));
    return sum;
  } else {
    return static_cast<double>(values);
  }
}

template <class... T>
void note(Run& run, const char* name, const T&... values) {
  for (const double value : {fold(values)...}) run.metric(name, value);
}

void note_value(Run& run, const Value& value) {
  note(run, "value", value.type(), value.missing(), value.integer(), value.text(),
       value.number().value_or(riffle::kUnknown), Value(value.raw()).type());
}

/// A warm-up and three windows of ten rows, with its own feature, filters and queries.
struct Rows : riffle::Workload {
  void declare(riffle::Declaration& plugin) override { plugin.summary = "Forty rows"; }

  void open(riffle::Setup& setup) override {
    const riffle::Column words{.name = "words", .type = Value::Type::Text};
    setup.columns({{"n", Value::Type::Integer},
                   {"x", Value::Type::Real},
                   words,
                   {"raw", Value::Type::Bytes}});
    setup.length(40);
    setup.knows_truth();
    setup.selects_queries();
    setup.ends_windows();
    const int half = setup.add_feature("half", 3);
    const int even = setup.add_filter({"even", 1, 0.5});
    setup.add_filter(riffle::FilterSpec{.name = "guarded",
                                        .cost = riffle::kUnknown,
                                        .selectivity = 0.3,
                                        .guards = {even},
                                        .features = {half},
                                        .selectivity_is_firm = true});
    const int plain = setup.add_filter({.name = "plain", .cost = 2});
    if (setup.has_user_queries()) throw riffle::BadInput("it has its own queries");
    setup.add_query("first", std::vector{even, plain});
    setup.add_query("second", std::vector{even + 1, plain});
    truth = setup.table({.name = "batches",
                         .description = "Each batch",
                         .columns = {{"rows", "Its rows"}},
                         .truth = true});
  }

  riffle::Batch next(riffle::Context& context) override {
    const int step = steps++;
    if (step == 0) return riffle::Batch::not_yet();
    if (step == 2) return riffle::Batch::end_of_warmup();
    if (step > 8) return riffle::Batch::end();
    if (step % 2 == 0) return riffle::Batch::end_of_window();
    const int first = step / 2 * 10;
    riffle::Batch batch(10);
    riffle::ColumnBuilder n(Value::Type::Integer), x(Value::Type::Real), words(Value::Type::Text),
        raw(Value::Type::Bytes);
    for (int row = 0; row < 10; ++row) {
      n.add_integer(first + row);
      row == 3 ? x.add_missing() : x.add_real(context.random().uniform());
      words.add_text(std::string(1 + row % 4, 'w'));
      raw.add_text("ab");
      batch.add_applicable(row == 5 ? std::vector{1} : std::vector{0, 1});
    }
    truth.add(first, {static_cast<double>(n.view().length)});
    for (riffle::ColumnBuilder* column : {&n, &x, &words, &raw})
      batch.add_column(std::move(*column));
    batch.attach(std::make_shared<int>(first));
    return batch;
  }

  riffle::Result evaluate(int filter, const riffle::Item& item) override {
    const std::int64_t n = item.attachment<int>() + item.row();
    if (filter == 0) return n % 2 == 0 ? Outcome::True : Outcome::False;
    if (filter == 2) return n % 5 != 0;
    if (n == 14) return riffle::Result::error("fourteen").costing(1);
    return riffle::Result(n % 3 != 0)
        .costing(item.arrow_array().length + item.arrow_schema().n_children);
  }
  riffle::Result compute(int /*feature*/, const riffle::Item& item) override {
    return Value::of_integer(item.index() / 2);
  }
  double true_selectivity(int filter, const riffle::Item& item) override {
    return (filter + 1.0) / (2 + item.index());
  }

  int steps = 0;
  riffle::Table truth;
};

/// As a filter, whether a field is above a bound; as a feature, their sum.
struct Above : riffle::Filter {
  void declare(riffle::Declaration& plugin) override {
    plugin.param("field", name, "The field").required();
  }
  void open(riffle::FieldContext& context) override {
    field = context.field(name);
    names = context.feature_names().size() + context.column_names().size();
  }
  void start(riffle::FieldContext& /*context*/) override { bound = names / 20; }
  riffle::Result evaluate(const riffle::Item& /*item*/) override {
    return field.read().number().value_or(0) > bound;
  }
  riffle::Result compute(const riffle::Item& /*item*/) override {
    return Value::of_real(field.read().number().value_or(0) + bound);
  }

  std::string name;
  riffle::Field field;
  double names = 0;
  double bound = 0;
};

struct Reader : riffle::Orderer {
  void declare(riffle::Declaration& plugin) override {
    plugin.citation = "Nobody, 2000";
    plugin.oracle = true;
    plugin.param("real", real, "A real").above(0).below(1);
    plugin.param("every", every, "An integer").at_least(1).at_most(9);
    plugin.param("probes", probes, "A switch");
    plugin.param("rule", rule, "A choice").one_of({"cheap", "dear"});
    plugin.param("file", file, "A path").path();
    plugin.param("weights", weights, "A list").within(0, 9);
    riffle::Param& last = plugin.param("span", span, "A range");
    declared = plugin.params.size() + last.raw().flags;
    last.assign(Value().raw());
  }

  void check(Run& run) override {
    if (span.low > span.high) throw riffle::BadInput("the span is empty", "span");
    run.reads_file(*file);
    for (const char* name : run.column_names()) fields.push_back(run.field(name));
  }

  void start(Run& run) override {
    run.warn("starting");
    note(run, "parameters", real, every, probes, rule, weights, span.low, span.high, declared);
    note(run, "bad_input", riffle::BadInput("message", "name").parameter(),
         riffle::BadInput("message").what());
    note(run, "context", run.label(), run.host()->seed % 1000, fields.back().id());
    note(run, "problem", run.filter_count(), run.query_count(), run.feature_count(), run.window(),
         run.calibration_items(), run.state().filter_count);
    for (int f = 0; f < run.filter_count(); ++f) {
      note(run, "filter", run.filter_name(f), run.queries_of(f), run.guards_of(f),
           run.features_of(f), run.cost_is_stated(f), run.selectivity_source(f));
    }
    note(run, "query", run.query_name(1), run.filters_of(1));
    note(run, "feature", run.feature_name(0), run.feature_cost_is_stated(0));
    using Source = riffle::SelectivitySource;
    note(run, "constants", Source::Default, Source::Workload, Source::Calibration,
         Source::Experiment, riffle::Purpose::Answer, riffle::Purpose::Probe,
         riffle::Purpose::Calibration, Outcome::Error, Outcome::Pending, Outcome::Blocked,
         Value::Type::Missing, Value::Type::Bool, Value::Type::Time, riffle::kNone,
         riffle::kBatchBytes > 0);
    for (const Value& value :
         {Value::of_bool(true), Value::of_time(2.5), Value::of_text("+12"), Value::of_bytes("12")})
      note_value(run, value);
    draw(run, run.random().fork());
    draw(run, riffle::Random(7));
    draw(run, riffle::Random());
  }

  static void draw(Run& run, riffle::Random random) {
    std::vector deck{1, 2, 3, 4, 5};
    random.shuffle(deck);
    const std::vector weights{1.0, 0.0, 2.0, 3.0};
    for (const double value :
         {fold(deck), fold(random.bits() % 1000), random.uniform(), random.uniform(2, 5),
          fold(random.chance(0.5)), fold(random.below(100)), fold(random.between(10, 90)),
          random.normal(), fold(random.weighted(weights))})
      run.metric("random", value);
  }

  void item_begins(Run& run) override {
    for (const riffle::Field& field : fields) note_value(run, field.read());
    const Run::Peek peek = run.peek(0);
    note(run, "oracle", run.knows_truth(), run.true_selectivity(1), peek.outcome, peek.own_cost);
  }

  int pick(Run& run) override {
    note(run, "item", run.item(), run.items_seen(), run.item_cost(), run.updating(),
         run.costs_are_measured());
    const Run::ReadyFilters ready = run.ready();
    for (const int f : ready) {
      note(run, "estimates", run.selectivity(f), run.cost(f), run.own_cost(f));
      note(run, "edges", f, run.open_queries(f), run.open_edges(f));
    }
    for (int f = 0; f < run.filter_count(); ++f)
      note(run, "outcome", run.outcome(f), run.is_pending(f), run.is_ready(f));
    note(run, "answer", run.answer(0), run.is_open(1) ? run.pending_filters(1) : -1);
    note(run, "payment", run.feature_cost(0), run.feature_paid(0) ? run.feature_payment(0) : -1);
    return ready.least([&](int f) { return rule == "dear" ? -run.cost(f) : run.cost(f); });
  }

  void outcome_arrives(Run& run, const riffle::Evaluation& e) override {
    note(run, "evaluation", e.filter, e.outcome, e.purpose, e.cost, e.own_cost, e.passed(),
         e.observed());
  }
  int probe(Run& run) override {
    const int filter = run.item() % every == 0 ? 3 : 4;
    return probes && run.is_pending(filter) ? filter : riffle::kNone;
  }
  void item_ends(Run& run) override {
    const riffle::Records<riffle::Evaluation, riffle_evaluation> made = run.evaluations();
    note(run, "made", made.size(), made.empty(), made[0].filter, (*made.begin()).cost,
         made.begin() == made.end());
  }
  void finish(Run& run) override { run.decide("finished", 1, {1, 2, 3}); }

  double real = 0.5;
  int every = 1;
  bool probes = false;
  std::string rule = "cheap";
  std::optional<std::string> file;
  std::vector<double> weights{1};
  riffle::Range<std::int64_t> span{.low = 0, .high = 9};
  std::size_t declared = 0;
  std::vector<riffle::Field> fields;
};

struct Alarm : riffle::Monitor {
  void declare(riffle::Declaration& /*plugin*/) override {}
  void start(Run& run) override {
    const riffle::TableColumn count{.name = "count",
                                    .description = "Evaluations",
                                    .unit = "calls",
                                    .integer = true,
                                    .measured = false};
    if (!table) table = run.table(riffle::TableSpec{"items", "Each item", {count}, true, false});
  }
  void item_ends(Run& run) override {
    using Kind = riffle::SignalKind;
    const std::vector<double> row{fold(run.evaluations().size())};
    table.add(run.item(), row);
    if (!run.test(run.item_cost(), 4, 1)) return;
    const Kind kind = std::array{Kind::Changed, Kind::Suspect, Kind::Cleared}[run.item() % 3];
    run.signal(kind, 1,
               riffle::Evidence{.statistic = run.item_cost(), .threshold = 4, .value = 0.25});
    if (run.test(run.item() % 4, 2)) run.signal(Kind::AllChanged);
  }

  riffle::Table table;
};

struct Believer : riffle::Updater {
  void declare(riffle::Declaration& /*plugin*/) override {}
  int pick(Run& run) override { return run.updating() ? *run.ready().begin() : riffle::kNone; }
  int probe(Run& run) override { return run.updating() && run.is_pending(0) ? 0 : riffle::kNone; }
  void item_ends(Run& run) override {
    const std::uint64_t version = run.estimates_version();
    run.set_updating(run.signals().size() > 1);
    for (const riffle::Signal signal : run.signals()) {
      if (signal.kind != riffle::SignalKind::Changed) continue;
      run.set_selectivity(signal.filter, signal.evidence.value);
      run.set_cost(signal.filter, signal.evidence.statistic - signal.evidence.threshold);
      note(run, "revised", run.estimates_version() > version);
    }
    run.track_selectivity(0, 1.0 / (1 + run.item()));
    run.track_cost(0, 1 + run.item() % 3);
    run.track_feature_cost(0, 1 + run.item() % 5);
  }
};

struct Backwards : riffle::Shedder {
  void declare(riffle::Declaration& /*plugin*/) override {}
  void check(riffle::Window& window) override {
    window.require_text();
    n = window.field("n");
  }
  void start(riffle::Window& /*window*/) override { found = 0; }
  void window_begins(riffle::Window& window) override {
    left = window.size();
    note(window, "window", window.index(), window.first_item(), window.has_text(),
         window.deadline(), window.on_wall_clock(), window.finishes_plan(), window.is_warmup());
    window.plan(5);
    window.plan(6, 70);
  }
  int next(riffle::Window& window) override {
    --left;
    note(window, "position", window.is_answered(9), window.text(left),
         window.read(left, n).integer(), window.time_used(), window.time_left());
    return left;
  }
  void item_ends(riffle::Window& window, const riffle::Answer& answer) override {
    note(window, "answer", answer.position, answer.outcome, answer.time, answer.observed());
    found += answer.matched() ? 1 : 0;
  }
  void window_ends(riffle::Window& window) override {
    window.estimate_recall(0.4);
    window.estimate_recall(0.5, 0.25, 0.75);
  }
  void finish(riffle::Window& window) override {
    window.decide("found", riffle::kNone, {.value = fold(found)});
  }

  riffle::Field n;
  int left = 0;
  int found = -1;
};

/// What only code that speaks Arrow, or that wraps the C boundary itself, has a use for.
[[maybe_unused]] void at_the_boundary(const riffle_host* host, ArrowSchema* schema,
                                      ArrowArray* array, riffle_batch& batch, riffle_result& result,
                                      std::string& message) {
  riffle::Setup(host).columns(schema);
  riffle::Batch(array).write(batch);
  riffle::Result(true).write(result, message);
  const riffle::Context context(host);
  const riffle::FieldContext fields(host);
  const Run run(host);
  const riffle::Window window(host);
  const riffle::Table table(host, 0, 1);
  const riffle::Field field(nullptr, 0);
  const riffle::Item item(static_cast<const riffle_item*>(nullptr));
  const riffle::Evaluation evaluation{riffle_evaluation{}};
  const riffle::Signal signal{riffle_signal{}};
  const riffle::Param param("name", message, "Help");
  const Run::ReadyFilters::Iterator ready = Run::ReadyFilters(&run).end();
  const riffle::Records<riffle::Signal, riffle_signal>::Iterator record = run.signals().end();
  message = std::to_string(ready.filter + ready.run->item() + record.at->filter);
  struct Extended : riffle::Context {
    const riffle_setup_service& setup() const {
      return service<riffle_setup_service>(RIFFLE_SETUP_SERVICE);
    }
  };
  static_assert(std::is_base_of_v<riffle::Plugin, riffle::Strategy>);
  static_assert(std::is_same_v<Reader::Role, riffle::Orderer> &&
                std::is_same_v<Reader::RoleContext, Run> && Reader::kRole == RIFFLE_ORDERER);
  [[maybe_unused]] const riffle_strategy_functions* hooks = Reader::functions<Reader>();
}

}  // namespace

RIFFLE_PLUGINS(riffle::describe<Rows>("rows"), riffle::describe<Above>("above"),
               riffle::describe<Reader>("reader"), riffle::describe<Alarm>("alarm"),
               riffle::describe<Believer>("believer"), riffle::describe<Backwards>("backwards"))

// A library has one entry, so the macro for a single plugin gets another name for it here.
#define riffle_plugin_entry single_plugin_entry
RIFFLE_PLUGIN(Alarm, "alarm")

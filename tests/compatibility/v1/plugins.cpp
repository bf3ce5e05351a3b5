// A plugin of each role, as written against version 1 of the SDK.
#include <riffle/filter.hpp>
#include <riffle/monitor.hpp>
#include <riffle/orderer.hpp>
#include <riffle/shedder.hpp>
#include <riffle/updater.hpp>
#include <riffle/workload.hpp>

namespace {

/// The numbers from 0, with the filter "even".
struct Counter : riffle::Workload {
  void declare(riffle::Declaration& plugin) override {
    plugin.param("items", items, "Length").at_least(1);
  }
  void open(riffle::Setup& setup) override {
    setup.columns({{"n", riffle::Value::Type::Integer}});
    setup.add_filter({.name = "even", .cost = 1, .selectivity = 0.5});
  }
  riffle::Batch next(riffle::Context& /*context*/) override {
    if (std::exchange(sent, true)) return riffle::Batch::end();
    riffle::ColumnBuilder numbers(riffle::Value::Type::Integer);
    for (int n = 0; n < items; ++n) numbers.add_integer(n);
    riffle::Batch batch(items);
    batch.add_column(std::move(numbers));
    return batch;
  }
  riffle::Result evaluate(int /*filter*/, const riffle::Item& item) override {
    return item.index() % 2 == 0;
  }

  int items = 10;
  bool sent = false;
};

struct Multiple : riffle::Filter {
  void declare(riffle::Declaration& plugin) override {
    plugin.param("of", of, "Divisor").required();
  }
  void open(riffle::FieldContext& context) override { n = context.field("n"); }
  riffle::Result evaluate(const riffle::Item& /*item*/) override {
    return riffle::Result(n.read().integer() % of == 0).costing(2);
  }

  int of = 1;
  riffle::Field n;
};

struct LastFirst : riffle::Orderer {
  void declare(riffle::Declaration& /*plugin*/) override {}
  int pick(riffle::Run& run) override {
    return run.ready().least([&](int filter) { return -filter; });
  }
};

struct Matched : riffle::Monitor {
  void declare(riffle::Declaration& /*plugin*/) override {}
  void item_ends(riffle::Run& run) override {
    run.metric("cost", run.item_cost());
    if (run.answer(0) == riffle::Outcome::True)
      run.signal(riffle::SignalKind::Changed, 1, {.value = 0.25});
  }
};

struct Trusting : riffle::Updater {
  void declare(riffle::Declaration& /*plugin*/) override {}
  int probe(riffle::Run& run) override { return run.is_pending(0) ? 0 : riffle::kNone; }
  void item_ends(riffle::Run& run) override {
    for (const riffle::Signal signal : run.signals())
      run.set_selectivity(signal.filter, signal.evidence.value);
  }
};

struct Newest : riffle::Shedder {
  void declare(riffle::Declaration& /*plugin*/) override {}
  void window_begins(riffle::Window& window) override { left = window.size(); }
  int next(riffle::Window& /*window*/) override { return --left; }

  int left = 0;
};

}  // namespace

RIFFLE_PLUGINS(riffle::describe<Counter>("counter"), riffle::describe<Multiple>("multiple"),
               riffle::describe<LastFirst>("last-first"), riffle::describe<Matched>("matched"),
               riffle::describe<Trusting>("trusting"), riffle::describe<Newest>("newest"))

#include "check/instruments.hpp"

#include <riffle/filter.hpp>
#include <riffle/gate.hpp>
#include <riffle/monitor.hpp>
#include <riffle/orderer.hpp>
#include <riffle/shedder.hpp>

namespace riffle::host::check {
namespace {

class CellReader : public riffle::Filter {
  void declare(Declaration& /*plugin*/) override {}
  void open(FieldContext& context) override {
    for (const char* name : context.column_names()) fields_.push_back(context.field(name));
  }
  Result evaluate(const Item& /*item*/) override {
    std::size_t hash = 0;
    for (const Field& field : fields_) {
      const Value cell = field.read();
      hash = hash * 31 + std::hash<double>()(cell.number().value_or(0));
      hash = hash * 31 + std::hash<std::string_view>()(cell.text());
    }
    return Random(hash).chance(0.5);
  }

  std::vector<Field> fields_;
};

class BackwardsOrderer : public Orderer {
  void declare(Declaration& plugin) override { plugin.interleaves = true; }
  void item_begins(Run& run) override { unprobed_ = run.filter_count(); }
  void item_resumes(Run& run) override { item_begins(run); }
  int pick(Run& run) override {
    return run.ready().least([](int filter) { return -filter; });
  }
  int probe(Run& run) override {
    while (unprobed_ > 0) {
      if (run.is_pending(--unprobed_)) return unprobed_;
    }
    return kNone;
  }

  int unprobed_ = 0;
};

class BackwardsShedder : public Shedder {
  void declare(Declaration& /*plugin*/) override {}
  void window_begins(riffle::Window& window) override { left_ = window.size(); }
  int next(riffle::Window& /*window*/) override { return --left_; }

  int left_ = 0;
};

class Signaller : public Monitor {
  void declare(Declaration& /*plugin*/) override {}
  void item_ends(Run& run) override {
    Random& random = run.random();
    if (random.chance(0.004)) run.signal(SignalKind::AllChanged);
    for (const SignalKind kind : {SignalKind::Changed, SignalKind::Suspect, SignalKind::Cleared}) {
      if (!random.chance(0.05)) continue;
      const double believed = random.chance(0.5) ? random.between(0, 4) / 4.0 : kUnknown;
      run.signal(kind, random.below(run.filter_count()), {.value = believed});
    }
  }
};

class RandomGate : public Gate {
  void declare(Declaration& plugin) override { plugin.interleaves = true; }
  double chance(Run& run, int /*query*/) override { return run.random().uniform(); }
};

class TruthReader : public Monitor {
  void declare(Declaration& plugin) override { plugin.oracle = true; }
  void item_ends(Run& run) override {
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      const double truth = run.true_selectivity(filter);
      if (truth < 0 || truth > 1) {
        throw std::runtime_error(
            fmt::format("at item {} the workload gave \"{}\" the true selectivity {}", run.item(),
                        run.filter_name(filter), truth));
      }
    }
  }
};

}  // namespace

void add_instruments(Registry& registry) {
  static const std::array instruments{
      describe<CellReader>(kCellReader),      describe<BackwardsOrderer>(kBackwards),
      describe<BackwardsShedder>(kBackwards), describe<Signaller>(kSignaller),
      describe<RandomGate>(kRandomGate),      describe<TruthReader>(kTruthReader)};
  for (const auto& instrument : instruments) registry.add(&instrument->raw);
  add_test_stream(registry);
}

}  // namespace riffle::host::check

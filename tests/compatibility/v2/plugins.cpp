// What the plugin ABI gained after its first release: batches, exact values, formulas, items in
// flight and gates.
#include <riffle/filter.hpp>
#include <riffle/gate.hpp>
#include <riffle/orderer.hpp>

namespace {

using namespace riffle;

class Longer : public Filter {
 public:
  std::vector<Result> evaluate_batch(const Items& items) override {
    std::vector<Result> results;
    for (const Item item : items) results.push_back(evaluate(item));
    return results;
  }

 private:
  void declare(Declaration& plugin) override {
    plugin.summary = "Whether the list in the column tags is longer";
    plugin.param("longer", than_, "Than this").required();
  }
  void open(FieldContext& context) override {
    tags_ = context.field("tags");
    context.define(std::to_string(than_ + 100 * context.calls().batch));
  }
  Result evaluate(const Item& /*item*/) override {
    const ExactValue tags = tags_.read_exact();
    if (tags.kind() != ExactValue::Kind::List) return Result::final_error("no list");
    int length = 0;
    tags.for_each([&](ExactValue tag) { length += tag.integer() > 0 ? 1 : 0; });
    return length > than_;
  }

  int than_ = 0;
  Field tags_;
};

class LastLeaf : public Orderer {
  void declare(Declaration& plugin) override {
    plugin.summary = "The last leaf of the first open query";
    plugin.interleaves = true;
  }
  void item_begins(Run& run) override { items_[run] = run.item(); }
  void item_resumes(Run& run) override {
    if (items_[run] != run.item() || run.slot() >= run.in_flight())
      throw std::logic_error("the slots are mixed up");
  }
  int pick(Run& run) override {
    int query = 0;
    while (!run.is_open(query)) ++query;
    return run.remainder(query).back().filter;
  }

  PerItem<std::int64_t> items_;
};

class Thrifty : public Gate {
  void declare(Declaration& plugin) override {
    plugin.summary = "Asks for the promised recall as its chance";
    plugin.interleaves = true;
  }
  double chance(Run& run, int query) override {
    const riffle_account account = run.account(query);
    if (!run.is_pooled() || run.promised_confidence() != 0.9 || account.least_chance <= 0)
      throw std::logic_error("that is not the promise");
    return account.slack < 0 || account.found == 0 ? 1 : run.promised_recall();
  }
  void item_ends(Run& run) override { run.metric("granted", run.granted(0)); }
};

}  // namespace

RIFFLE_PLUGINS(riffle::describe<Longer>("longer"), riffle::describe<LastLeaf>("last-leaf"),
               riffle::describe<Thrifty>("thrifty"))

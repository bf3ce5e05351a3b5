// The floor: an oracle that sees an item's outcomes beforehand and pays only for the cheapest proof
// of its answers. Where the search cannot finish, the cost is an estimate from above, and says so.
#include <memory>
#include <riffle/orderer.hpp>
#include <string>

#include "certificate.hpp"
#include "formula_certificate.hpp"

namespace riffle::clairvoyant {
namespace {

class Clairvoyant : public Orderer {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary =
        "Sees every outcome beforehand: the least possible cost, estimated on large problems";
    plugin.oracle = true;
    plugin.interleaves = true;
    plugin.param("steps", steps_, "Steps of local search for each filter of an item's first cover")
        .within(0, 1e6);
    plugin.param("nodes", nodes_, "The most nodes of branch and bound for an item").within(1, 1e12);
  }

  void start(Run& run) override {
    if (run.has_formulas()) {
      formulas_ = std::make_unique<FormulaCertificate>(run);
    } else {
      certificate_ = std::make_unique<Certificate>(run);
    }
    totals_ =
        run.table({.name = "proven",
                   .description = "Whether the cost is the exact floor or an estimate from above",
                   .columns = {{"share", "Of the items, those whose cost is proven least"}}});
  }

  void item_begins(Run& run) override { proofs_[run].planned = false; }

  int pick(Run& run) override {
    auto& [planned, left] = proofs_[run];
    if (!std::exchange(planned, true)) {
      // A problem that defeats the proof time after time gets an attempt only now and then.
      const bool attempt = failures_in_a_row_ < kPatience || run.items_seen() % kPatience == 0;
      const std::int64_t nodes = attempt ? nodes_ : 1;
      const bool proven = formulas_ ? formulas_->find(nodes) : certificate_->find(steps_, nodes);
      failures_in_a_row_ = proven ? 0 : failures_in_a_row_ + 1;
      estimated_ += proven ? 0 : 1;
      const auto filters = formulas_ ? formulas_->filters() : certificate_->filters();
      left.assign(filters.rbegin(), filters.rend());
    }
    while (!left.empty() && !run.is_pending(left.back())) left.pop_back();
    const auto next =
        std::find_if(left.rbegin(), left.rend(), [&](int f) { return run.is_ready(f); });
    return next != left.rend() ? *next : kNone;
  }

  void finish(Run& run) override {
    totals_.add(run.item(),
                {1 - static_cast<double>(estimated_) / static_cast<double>(run.items_seen())});
    if (estimated_ == 0) return;
    run.warn("its cost is an estimate of the floor, from above: " + std::to_string(estimated_) +
             " of " + std::to_string(run.items_seen()) +
             " items were too large to solve exactly; raise \"nodes\" to search further");
  }

 private:
  struct Proof {
    bool planned = false;
    std::vector<int> left;  ///< the next filter last
  };

  static constexpr std::int64_t kPatience = 64;

  std::int64_t steps_ = 30;
  std::int64_t nodes_ = 2000;

  std::unique_ptr<Certificate> certificate_;
  std::unique_ptr<FormulaCertificate> formulas_;
  Table totals_;
  PerItem<Proof> proofs_;
  std::int64_t estimated_ = 0;
  std::int64_t failures_in_a_row_ = 0;
};

}  // namespace
}  // namespace riffle::clairvoyant

RIFFLE_PLUGIN(riffle::clairvoyant::Clairvoyant, "clairvoyant")

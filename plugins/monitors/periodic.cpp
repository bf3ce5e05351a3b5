// FilAda's "Periodic" baseline: looks at nothing, and says at fixed intervals that all has changed.
#include <cstdint>
#include <riffle/monitor.hpp>

namespace {

class Periodic : public riffle::Monitor {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Alarms at fixed intervals";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 6";
    plugin.param("every", every_, "Items between alarms").at_least(1);
    plugin.param("count_updates", count_updates_,
                 "Count the items during which the updater collects samples");
  }

  void item_ends(riffle::Run& run) override {
    if (count_updates_ || !run.updating()) ++items_;
    if (items_ < every_ || run.updating()) return;
    const riffle::Evidence due{static_cast<double>(items_), static_cast<double>(every_ - 1)};
    run.test(due.statistic, due.threshold);
    run.signal(riffle::SignalKind::AllChanged, riffle::kNone, due);
    items_ = 0;
  }

 private:
  std::int64_t every_ = 500;
  bool count_updates_ = true;

  std::int64_t items_ = 0;
};

}  // namespace

RIFFLE_PLUGIN(Periodic, "periodic")

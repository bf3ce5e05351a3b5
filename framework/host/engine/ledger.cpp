#include "engine/ledger.hpp"

#include <algorithm>

namespace riffle::host {

Ledger::Ledger(std::int64_t window, const Estimates& estimates, Channel& channel)
    : length_(window),
      estimates_(estimates),
      channel_(channel),
      counts_(estimates.selectivity.size()) {
  window_.observations.resize(counts_.size());
  window_.passes.resize(counts_.size());
}

void Ledger::start(int orderer) {
  orderer_ = orderer;
  window_began_ = std::chrono::steady_clock::now();
}

void Ledger::add(const ItemRecord& item) {
  for (Tally* tally : {static_cast<Tally*>(&window_), &total_}) {
    tally->cost += item.cost;
    tally->matches += std::ssize(item.matches);
    tally->query_errors += std::ssize(item.errors);
    for (const riffle_evaluation& evaluation : item.evaluations) {
      tally->cost_for[evaluation.purpose] += evaluation.cost;
      ++tally->evaluations_for[evaluation.purpose];
      if (evaluation.purpose == RIFFLE_FOR_PROBE && evaluation.plugin == orderer_) {
        tally->orderer_probe_cost += evaluation.cost;
      }
    }
  }
  for (const riffle_evaluation& evaluation : item.evaluations) {
    const int observed = evaluation.outcome != RIFFLE_ERROR ? 1 : 0;
    const int passed = evaluation.outcome == RIFFLE_TRUE ? 1 : 0;
    window_.observations[evaluation.filter] += observed;
    window_.passes[evaluation.filter] += passed;
    OutcomeCounts& counts = counts_[evaluation.filter];
    counts.observations += observed;
    counts.passes += passed;
    counts.errors += 1 - observed;
  }
  ++window_.stop;
  channel_.emit(&Sink::on_item, item);
}

void Ledger::close_window(bool partial) {
  if (window_.stop - window_.start < (partial ? 1 : length_)) return;
  const auto now = std::chrono::steady_clock::now();
  window_.seconds = std::chrono::duration<double>(now - window_began_).count();
  window_.selectivity = estimates_.selectivity;
  window_.filter_cost = estimates_.own_cost.values();
  channel_.emit(&Sink::on_window, window_);

  window_began_ = now;
  window_.start = window_.stop;
  static_cast<Tally&>(window_) = {};
  std::ranges::fill(window_.observations, 0);
  std::ranges::fill(window_.passes, 0);
}

}  // namespace riffle::host

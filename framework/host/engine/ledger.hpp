// Adds items up into windows and totals.
#pragma once

#include <chrono>
#include <vector>

#include "engine/channel.hpp"
#include "engine/estimates.hpp"

namespace riffle::host {

struct OutcomeCounts {
  std::int64_t passes = 0;
  std::int64_t observations = 0;  ///< true or false
  std::int64_t errors = 0;
};

class Ledger {
 public:
  Ledger(std::int64_t window, const Estimates& estimates, Channel& channel);

  /// Starts the first window's clock. `orderer` is its row in /plugins.
  void start(int orderer);
  void add(const ItemRecord& item);
  /// Emits the window if it is full; or, with `partial`, if it has any item.
  void close_window(bool partial);

  std::int64_t items() const { return window_.stop; }
  const Tally& total() const { return total_; }
  const OutcomeCounts& counts(int filter) const { return counts_[filter]; }

 private:
  std::int64_t length_;
  const Estimates& estimates_;
  Channel& channel_;
  int orderer_ = RIFFLE_NONE;
  Window window_;
  Tally total_;
  std::vector<OutcomeCounts> counts_;
  std::chrono::steady_clock::time_point window_began_;
};

}  // namespace riffle::host

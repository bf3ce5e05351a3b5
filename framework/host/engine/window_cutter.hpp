// Cuts a stream into the windows of [overload]: by count, by time, or where the workload says.
#pragma once

#include <memory>
#include <optional>
#include <riffle/exact_time.hpp>
#include <vector>

#include "engine/stream.hpp"
#include "experiment/overload_settings.hpp"

namespace riffle::host {

/// Items that wait together, with the batches that they lie in.
struct Backlog {
  std::int64_t start = 0;
  std::vector<riffle_item> items;
  std::vector<std::shared_ptr<HeldBatch>> batches;
  std::optional<ExactTime> opens_at;  ///< on the time column
  bool warmup = false;
};

/// The column that [overload] names, else the only one of times, else one that is called so.
int find_time_column(const OverloadSettings& settings, const Columns& columns);

class WindowCutter {
 public:
  /// Throws an InputError if the stream cannot be cut that way.
  WindowCutter(const OverloadSettings& settings, const Stream& stream, WarningHandler warn);

  /// Takes the next item, unless it belongs to a later window; then this one is ready.
  bool offer(const std::shared_ptr<HeldBatch>& batch, std::int64_t row);
  /// The workload ended a window.
  void mark(bool warmup);
  /// An item that is answered outside any window.
  void skip() { ++backlog_.start; }

  bool ready() const { return ended_ || std::ssize(backlog_.items) >= capacity(); }
  bool empty() const { return backlog_.items.empty(); }
  /// Ends the window, and opens the next.
  Backlog take();

 private:
  std::int64_t capacity() const;
  std::optional<ExactTime> period_of(const riffle_item& item) const;

  const OverloadSettings& settings_;
  const Columns& columns_;
  WarningHandler warn_;
  bool warned_of_lateness_ = false;
  int time_column_ = RIFFLE_NONE;
  Backlog backlog_;
  bool ended_ = false;
  std::size_t windows_ = 0;  ///< warm-ups aside
};

}  // namespace riffle::host

// An experiment's [overload], as the engine needs it.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/node.hpp"

namespace riffle::host {

struct OverloadSettings {
  /// Auto is the wall clock where every cost is measured, and otherwise the costs.
  enum class Clock { Auto, Cost, Wall };

  Location where;
  /// The sizes of successive windows, repeated. With neither these nor a duration, the workload
  /// ends the windows.
  std::vector<std::int64_t> sizes;
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<Node> time;
  std::optional<Node> text;
  double deadline = 0;
  Clock clock = Clock::Auto;
  bool finish = false;
  std::int64_t warmup = 0;
};

/// Checks the section, and fills its defaults in.
OverloadSettings read_overload(Node& section);

}  // namespace riffle::host

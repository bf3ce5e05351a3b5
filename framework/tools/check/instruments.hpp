// The plugins that `riffle check` brings along, linked into the program.
#pragma once

#include "plugin/registry.hpp"

namespace riffle::host::check {

/// A workload of small random problems, with a parameter for each awkward case.
inline constexpr const char* kTestStream = "check-stream";
/// A filter whose outcome depends on every cell of the item.
inline constexpr const char* kCellReader = "check-cells";
/// An orderer that evaluates every filter, the last first; and a shedder that does so with items.
inline constexpr const char* kBackwards = "check-backwards";
/// A monitor that raises signals of every kind at random.
inline constexpr const char* kSignaller = "check-signals";
/// A gate that asks for random chances.
inline constexpr const char* kRandomGate = "check-chances";
/// A monitor that fails if a true selectivity is not between 0 and 1.
inline constexpr const char* kTruthReader = "check-truth";

void add_test_stream(Registry& registry);
void add_instruments(Registry& registry);

}  // namespace riffle::host::check

// Sizes above which an experiment is refused. docs/experiments.md lists them.
#pragma once

#include <cstdint>

namespace riffle::host::limits {

inline constexpr std::int64_t kFilters = 100'000;
inline constexpr std::int64_t kQueries = 1'000'000;
inline constexpr std::int64_t kEdges = 20'000'000;
inline constexpr std::int64_t kWindow = 10'000'000;
inline constexpr std::int64_t kInFlight = 100'000;
/// in_flight times the filters, features and queries, of which each item keeps its own state.
inline constexpr std::int64_t kFlightState = 20'000'000;
inline constexpr std::int64_t kConcurrent = 1024;
inline constexpr std::int64_t kRetries = 100;
inline constexpr int kKeyParts = 16;
inline constexpr int kFormulaDepth = 200;
inline constexpr int kQueryChain = 1000;
inline constexpr std::int64_t kTerms = 2'000'000;
inline constexpr int kGuardDepth = 1000;
inline constexpr std::int64_t kExperimentBytes = std::int64_t{64} << 20;

}  // namespace riffle::host::limits

#pragma once

#include <fmt/format.h>

#include <cmath>

namespace riffle::host {

/// A number for people to read: four digits, and no exponent for a large one.
inline std::string figure(double value) {
  return std::abs(value) >= 1000 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

}  // namespace riffle::host

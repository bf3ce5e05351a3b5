// The eight ways in which a stored picture can be turned and mirrored for display.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

namespace riffle::video {

/// What is done to the stored picture, in this order.
struct Orientation {
  bool transposed = false;  ///< rows become columns
  bool mirrored = false;    ///< left becomes right
  bool flipped = false;     ///< top becomes bottom

  /// The nearest to a display matrix, which takes (p, q) to (a p + c q, b p + d q); see
  /// libavutil/display.h. Its angle alone would not tell a mirror from a half turn.
  static std::optional<Orientation> of_matrix(std::span<const std::uint8_t> bytes) {
    std::array<std::int32_t, 9> matrix{};
    if (bytes.size() < sizeof matrix) return std::nullopt;
    std::memcpy(matrix.data(), bytes.data(), sizeof matrix);
    const double a = matrix[0];
    const double b = matrix[1];
    const double c = matrix[3];
    const double d = matrix[4];
    if (std::abs(b * c) > std::abs(a * d)) return Orientation{true, c < 0, b < 0};
    return Orientation{false, a < 0, d < 0};
  }
};

}  // namespace riffle::video

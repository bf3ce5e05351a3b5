// What the reader refuses, so that no file can take all the memory. docs/tables.md states them.
#pragma once

#include <cstddef>

namespace riffle::tabular {

inline constexpr std::size_t kMaxRowBytes = std::size_t{16} << 20;  ///< after decompression
inline constexpr std::size_t kMaxColumns = 20'000;
inline constexpr int kMaxNesting = 64;

}  // namespace riffle::tabular

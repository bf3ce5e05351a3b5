// What the fuzz targets share. Each defines exercise().
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

void exercise(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}

// The share of a frame's pixels that lie in a range of hue, saturation and value.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <riffle/declaration.hpp>

namespace riffle::common {

/// Three bytes a pixel: red, green and blue.
struct Frame {
  const std::uint8_t* pixels;
  std::int64_t width;
  std::int64_t height;
  std::int64_t stride;  ///< bytes from one row to the next
};

/// Every range includes both of its ends.
struct ColourRange {
  double hue_from = 0;  ///< in degrees; the range passes through 360 if this is above hue_to
  double hue_to = 360;
  Range<double> saturation{0, 1};
  Range<double> value{0, 1};

  bool holds(int red, int green, int blue) const {
    const int most = std::max({red, green, blue});
    const int chroma = most - std::min({red, green, blue});
    if (!within(most / 255.0, value)) return false;
    if (!within(most > 0 ? static_cast<double>(chroma) / most : 0, saturation)) return false;
    if (chroma == 0) return hue_to - hue_from == 360;  // a grey has no hue
    const int sixths = most == red     ? green - blue + (green < blue ? 6 * chroma : 0)
                       : most == green ? blue - red + 2 * chroma
                                       : red - green + 4 * chroma;
    const double hue = 60.0 * sixths / chroma;
    return hue_from <= hue_to ? within(hue, {hue_from, hue_to}) : hue >= hue_from || hue <= hue_to;
  }

 private:
  static bool within(double x, Range<double> range) { return x >= range.low && x <= range.high; }
};

/// As shares of the frame's width and height, from its top left corner.
struct Region {
  Range<double> x{0, 1};
  Range<double> y{0, 1};
};

/// The frame is not empty. A region has at least one pixel, however small it is.
inline double colour_share(const Frame& frame, const ColourRange& colour, const Region& region) {
  const auto pixels = [](Range<double> shares, std::int64_t size) {
    const auto at = [&](double share) { return std::llround(share * static_cast<double>(size)); };
    const std::int64_t first = std::min<std::int64_t>(at(shares.low), size - 1);
    return Range<std::int64_t>{first, std::max<std::int64_t>(at(shares.high), first + 1)};
  };
  const auto [left, right] = pixels(region.x, frame.width);
  const auto [top, bottom] = pixels(region.y, frame.height);
  std::int64_t count = 0;
  for (std::int64_t y = top; y < bottom; ++y) {
    const std::uint8_t* pixel = frame.pixels + y * frame.stride + 3 * left;
    for (std::int64_t x = left; x < right; ++x, pixel += 3)
      count += colour.holds(pixel[0], pixel[1], pixel[2]) ? 1 : 0;
  }
  return static_cast<double>(count) / static_cast<double>((right - left) * (bottom - top));
}

}  // namespace riffle::common

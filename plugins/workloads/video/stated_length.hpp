// Whether a file holds less than its container says.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

struct AVFormatContext;
struct AVPacket;
struct AVStream;

namespace riffle::video {

/// What has been read of the video stream. Times are in its time base.
struct Progress {
  std::int64_t packets = 0;
  std::int64_t bytes = 0;   ///< the end of the last packet in the file
  double end = 0;           ///< of the latest packet
  double longest_wait = 0;  ///< from one packet to the next
  std::optional<double> last_time;

  void add(const AVPacket& packet);
};

/// Says what is lacking, if anything. Call it after the last packet, as it moves in the file.
std::optional<std::string> shortfall(AVFormatContext& format, const AVStream& video,
                                     const Progress& read);

}  // namespace riffle::video

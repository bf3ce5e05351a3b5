// A duration is poor evidence of a cut. FFmpeg deduces it from the longest stream, or estimates it;
// it covers edits, and a last frame that is shown for long; and a program that writes to a pipe
// leaves a placeholder. So bytes are compared wherever the container states them.
#include "stated_length.hpp"

extern "C" {
#include <libavformat/avformat.h>
}

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>
#include <string_view>

namespace riffle::video {
namespace {

constexpr std::uint32_t kPlaceholder = 0xffffffff;

/// MP4 and MOV list every packet. Other formats list some, or none.
std::int64_t indexed_bytes(const AVFormatContext& format) {
  std::int64_t end = 0;
  for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
    for (int i = 0; i < avformat_index_get_entries_count(stream); ++i) {
      const AVIndexEntry& entry = *avformat_index_get_entry(stream, i);
      end = std::max(end, av_sat_add64(entry.pos, entry.size));
    }
  }
  return end;
}

/// An AVI file is one or more RIFF chunks.
std::int64_t avi_bytes(AVIOContext& file) {
  std::int64_t end = 0;
  while (avio_seek(&file, end + end % 2, SEEK_SET) >= 0 &&
         avio_rl32(&file) == MKTAG('R', 'I', 'F', 'F')) {
    const std::uint32_t length = avio_rl32(&file);
    if (length == kPlaceholder) break;
    end = avio_tell(&file) + length;
  }
  return end;
}

/// From the File Properties Object, among the objects of an ASF header.
std::int64_t asf_bytes(AVIOContext& file) {
  constexpr std::uint64_t kFileProperties = 0x11cfa9478cabdca1;  // the first half of its GUID
  constexpr std::int64_t kFirstObject = 30;
  constexpr std::int64_t kObjectHeader = 24;
  const auto number_at = [&](std::int64_t position) {
    return avio_seek(&file, position, SEEK_SET) < 0 ? 0 : avio_rl64(&file);
  };
  const auto header_end = static_cast<std::int64_t>(number_at(16));
  for (std::int64_t at = kFirstObject; at < std::min(header_end, avio_size(&file));) {
    if (number_at(at) == kFileProperties) {
      const bool broadcast = (number_at(at + 88) & 1) != 0;
      return broadcast ? 0 : static_cast<std::int64_t>(number_at(at + 40));
    }
    at = av_sat_add64(at, std::max(kObjectHeader, static_cast<std::int64_t>(number_at(at + 16))));
  }
  return 0;
}

std::optional<std::string> short_of_duration(double stated, const AVStream& video,
                                             const Progress& read) {
  constexpr double kSlack = 1;  // seconds
  const double tick = av_q2d(video.time_base);
  if ((read.end + read.longest_wait) * tick >= stated - kSlack) return std::nullopt;
  return "it ends after " + std::to_string(std::lround(read.end * tick)) + " of its " +
         std::to_string(std::lround(stated)) + " seconds";
}

}  // namespace

void Progress::add(const AVPacket& packet) {
  ++packets;
  bytes = packet.pos + packet.size;
  const std::int64_t ticks = std::max(packet.pts, packet.dts);
  if (ticks == AV_NOPTS_VALUE) return;
  const auto time = static_cast<double>(ticks);
  end = std::max(end, time + static_cast<double>(packet.duration));
  longest_wait = std::max(longest_wait, time - last_time.value_or(time));
  last_time = time;
}

std::optional<std::string> shortfall(AVFormatContext& format, const AVStream& video,
                                     const Progress& read) {
  const std::string_view name = format.iformat->name;
  const std::int64_t size = avio_size(format.pb);
  const AVDictionaryEntry* flv_size =
      name == "flv" ? av_dict_get(format.metadata, "filesize", nullptr, 0) : nullptr;
  std::int64_t stated = indexed_bytes(format);
  if (name == "avi") stated = std::max(stated, avi_bytes(*format.pb));
  if (name == "asf") stated = asf_bytes(*format.pb);
  if (flv_size != nullptr) stated = std::strtoll(flv_size->value, nullptr, 10);
  if (size < stated)
    return "it has " + std::to_string(size) + " of its " + std::to_string(stated) + " bytes";

  // Its reader drops half a frame without a word.
  if (name == "yuv4mpegpipe" && read.bytes < size) return "its last frame is incomplete";

  // One field holds the number of frames or the duration, as the writer pleases.
  if (name == "ivf" && video.nb_frames != kPlaceholder && read.packets != video.nb_frames &&
      read.end + read.longest_wait < static_cast<double>(video.nb_frames)) {
    return "it has only " + std::to_string(read.packets) + " of its frames";
  }

  // These state nothing but a duration.
  const bool fragments = name.starts_with("mov") && video.nb_frames == 0;
  if ((fragments || name == "mxf") && video.duration != AV_NOPTS_VALUE) {
    return short_of_duration(static_cast<double>(video.duration) * av_q2d(video.time_base), video,
                             read);
  }
  if (name == "flv" && flv_size == nullptr && format.nb_streams == 1 &&
      format.duration_estimation_method == AVFMT_DURATION_FROM_STREAM) {
    return short_of_duration(static_cast<double>(format.duration) / AV_TIME_BASE, video, read);
  }
  return std::nullopt;
}

}  // namespace riffle::video

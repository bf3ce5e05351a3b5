// One video file, read with FFmpeg's libraries.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
}

#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <string>

#include "orientation.hpp"
#include "stated_length.hpp"

namespace riffle::video {

template <class T, void (*Free)(T**)>
struct Freer {
  void operator()(T* object) const { Free(&object); }
};
template <class T, void (*Free)(T**)>
using Owned = std::unique_ptr<T, Freer<T, Free>>;

template <class T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

/// As it is displayed, in packed rows of red, green and blue bytes.
struct Picture {
  std::string pixels;
  int width = 0;
  int height = 0;
};

class Clip {
 public:
  /// Is told why a clip is damaged. It throws, or else reading goes on with what is left.
  using DamageHandler = std::function<void(const std::string& cause)>;

  /// Throws a BadInput unless it is a local video that can be decoded.
  Clip(const std::string& path, DamageHandler damaged);

  /// Reads to the end without decoding, which finds a file that was cut short.
  std::int64_t count_frames();

  /// Moves to the next frame; false at the end.
  bool decode();
  /// The current frame, scaled down if a side is longer than `max_side`.
  Picture picture(int max_side);
  /// Of the current frame, from the clip's start; NaN if the clip does not say.
  double seconds() const;
  double frame_rate() const;

 private:
  bool read_packet();
  void note_orientation();

  DamageHandler damaged_;
  Owned<AVFormatContext, avformat_close_input> format_;
  Owned<AVCodecContext, avcodec_free_context> decoder_;
  Owned<AVPacket, av_packet_free> packet_{allocated(av_packet_alloc())};
  Owned<AVFrame, av_frame_free> frame_{allocated(av_frame_alloc())};
  std::unique_ptr<SwsContext, void (*)(SwsContext*)> scaler_{nullptr, sws_freeContext};
  AVStream* stream_ = nullptr;
  Orientation of_container_;
  std::optional<Orientation> of_stream_;  ///< overrules the container's, as in FFmpeg's decoders
  Progress progress_;
};

}  // namespace riffle::video

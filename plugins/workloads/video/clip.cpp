#include "clip.hpp"

extern "C" {
#include <libavutil/display.h>
}

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <riffle/context.hpp>

namespace riffle::video {
namespace {

// Containers that hold their own frames. FFmpeg would also follow playlists, and draw text files.
constexpr const char* kFormats =
    "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,nut,ivf,gif,yuv4mpegpipe,h264,hevc,mpegvideo";
constexpr std::int64_t kMaxPixels = std::int64_t{1} << 26;
constexpr double kLengthSlack = 1;  // seconds by which a sound file may fall short of its header

// Matroska's reader reports a premature end in its log alone.
const void* watched_reader = nullptr;
bool reader_complained = false;

void hear_log(void* source, int level, const char* /*format*/, va_list /*arguments*/) {
  if (level <= AV_LOG_ERROR && source != nullptr && source == watched_reader)
    reader_complained = true;
}

std::string explain(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

int quarter_turns(const AVCodecParameters& codec) {
  const AVPacketSideData* matrix = av_packet_side_data_get(
      codec.coded_side_data, codec.nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  if (matrix == nullptr || matrix->size < 9 * sizeof(std::int32_t)) return 0;
  const double degrees = av_display_rotation_get(reinterpret_cast<std::int32_t*>(matrix->data));
  return std::isnan(degrees) ? 0 : static_cast<int>(std::lround(-degrees / 90) + 4) % 4;
}

Picture turned_clockwise(const Picture& from) {
  Picture to{std::string(from.pixels.size(), 0), from.height, from.width};
  for (std::int64_t y = 0; y < to.height; ++y) {
    for (std::int64_t x = 0; x < to.width; ++x) {
      std::memcpy(&to.pixels[3 * (y * to.width + x)],
                  &from.pixels[3 * ((from.height - 1 - x) * from.width + y)], 3);
    }
  }
  return to;
}

}  // namespace

Clip::Clip(const std::string& path, DamageHandler damaged) : damaged_(std::move(damaged)) {
  const auto require = [&](int status, const char* fault) {
    if (status >= 0) return status;
    throw BadInput(
        path + " " + fault + " (" + explain(status) + "); replace it, or leave it out of \"paths\"",
        "paths");
  };
  av_log_set_callback(hear_log);
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "file", 0);
  av_dict_set(&options, "format_whitelist", kFormats, 0);
  AVFormatContext* format = nullptr;
  const int opened = avformat_open_input(&format, ("file:" + path).c_str(), nullptr, &options);
  av_dict_free(&options);
  format_.reset(format);
  require(opened, "is cut short, or is not a video such as MP4, WebM, MKV or AVI");

  watched_reader = format;
  reader_complained = false;
  require(avformat_find_stream_info(format, nullptr), "is cut short or damaged");
  const AVCodec* codec = nullptr;
  stream_ =
      format->streams[require(av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0),
                              "has no video to decode, or is cut short")];
  if ((stream_->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0)
    require(AVERROR_STREAM_NOT_FOUND, "has a cover picture but no video");
  quarter_turns_ = quarter_turns(*stream_->codecpar);

  decoder_.reset(allocated(avcodec_alloc_context3(codec)));
  require(avcodec_parameters_to_context(decoder_.get(), stream_->codecpar), "cannot be decoded");
  decoder_->thread_count = 1;  // other threads would disturb the filters' measured costs
  decoder_->max_pixels = kMaxPixels;
  require(avcodec_open2(decoder_.get(), codec, nullptr), "cannot be decoded, or is too large");
}

bool Clip::read_packet() {
  for (;;) {
    av_packet_unref(packet_.get());
    const int status = av_read_frame(format_.get(), packet_.get());
    if (std::exchange(reader_complained, false)) damaged_("its container is broken");
    if (status < 0) {
      if (status != AVERROR_EOF) damaged_(explain(status));
      check_length();
      return false;
    }
    if ((packet_->flags & AV_PKT_FLAG_CORRUPT) != 0) damaged_("a packet is incomplete");
    if (const std::int64_t time = std::max(packet_->pts, packet_->dts); time != AV_NOPTS_VALUE) {
      const double ticks = static_cast<double>(time) + static_cast<double>(packet_->duration);
      seconds_read_ = std::max(seconds_read_,
                               ticks * av_q2d(format_->streams[packet_->stream_index]->time_base));
    }
    bytes_read_ = packet_->pos + packet_->size;
    if (packet_->stream_index == stream_->index) return true;
  }
}

void Clip::check_length() const {
  const double stated = static_cast<double>(format_->duration) / AV_TIME_BASE;
  if (format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
      seconds_read_ < stated - kLengthSlack) {
    damaged_("it ends after " + std::to_string(std::lround(seconds_read_)) + " of its " +
             std::to_string(std::lround(stated)) + " seconds");
  }
  // Its reader drops half a frame without a word.
  if (std::string_view(format_->iformat->name) == "yuv4mpegpipe" &&
      bytes_read_ < avio_size(format_->pb)) {
    damaged_("its last frame is incomplete");
  }
}

std::int64_t Clip::count_frames() {
  std::int64_t frames = 0;
  while (read_packet()) frames += (packet_->flags & AV_PKT_FLAG_DISCARD) == 0 ? 1 : 0;
  if (frames == 0) damaged_("it has no frame");
  return frames;
}

bool Clip::decode() {
  for (bool drained = false;;) {
    int status = avcodec_receive_frame(decoder_.get(), frame_.get());
    if (status >= 0) {
      if (frame_->decode_error_flags != 0) damaged_("a frame has errors");
      return true;
    }
    if (status != AVERROR(EAGAIN) && status != AVERROR_EOF) damaged_(explain(status));
    if (status == AVERROR_EOF || drained) return false;
    drained = !read_packet();
    if (!drained && packet_->size == 0) continue;  // an empty packet would end the decoding
    status = avcodec_send_packet(decoder_.get(), drained ? nullptr : packet_.get());
    if (status < 0 && status != AVERROR_EOF) damaged_(explain(status));
  }
}

Picture Clip::picture(int max_side) {
  const AVFrame& frame = *frame_;
  const double scale =
      std::min(1.0, static_cast<double>(max_side) / std::max(frame.width, frame.height));
  const Owned<AVFrame, av_frame_free> rgb(allocated(av_frame_alloc()));
  rgb->format = AV_PIX_FMT_RGB24;
  rgb->width = std::max(1, static_cast<int>(std::lround(frame.width * scale)));
  rgb->height = std::max(1, static_cast<int>(std::lround(frame.height * scale)));
  // Exact arithmetic, so that a filter's outcome does not depend on the processor.
  scaler_.reset(sws_getCachedContext(
      scaler_.release(), frame.width, frame.height, static_cast<AVPixelFormat>(frame.format),
      rgb->width, rgb->height, AV_PIX_FMT_RGB24, SWS_BILINEAR | SWS_ACCURATE_RND | SWS_BITEXACT,
      nullptr, nullptr, nullptr));
  if (!scaler_ || av_frame_get_buffer(rgb.get(), 0) < 0)
    throw std::runtime_error("FFmpeg cannot convert a frame to RGB");
  const int* matrix = sws_getCoefficients(frame.colorspace);
  sws_setColorspaceDetails(scaler_.get(), matrix, frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0,
                           matrix, 1, 0, 1 << 16, 1 << 16);
  sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, rgb->data, rgb->linesize);

  Picture picture{{}, rgb->width, rgb->height};
  picture.pixels.reserve(std::size_t{3} * rgb->width * rgb->height);
  for (std::int64_t y = 0; y < rgb->height; ++y) {
    picture.pixels.append(reinterpret_cast<const char*>(rgb->data[0] + y * rgb->linesize[0]),
                          std::size_t{3} * rgb->width);
  }
  for (int turn = 0; turn < quarter_turns_; ++turn) picture = turned_clockwise(picture);
  return picture;
}

double Clip::seconds() const {
  if (frame_->best_effort_timestamp == AV_NOPTS_VALUE) return kUnknown;
  const std::int64_t start = stream_->start_time != AV_NOPTS_VALUE ? stream_->start_time : 0;
  return static_cast<double>(frame_->best_effort_timestamp - start) * av_q2d(stream_->time_base);
}

double Clip::frame_rate() const {
  return av_q2d(av_guess_frame_rate(format_.get(), stream_, nullptr));
}

}  // namespace riffle::video

#include "clip.hpp"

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

Picture as_displayed(const AVFrame& rgb, Orientation how) {
  const int width = how.transposed ? rgb.height : rgb.width;
  const int height = how.transposed ? rgb.width : rgb.height;
  // The stored bytes from one displayed pixel to the next, to the right and downwards.
  const std::int64_t across = how.transposed ? rgb.linesize[0] : 3;
  const std::int64_t down = how.transposed ? 3 : rgb.linesize[0];
  Picture picture{std::string(std::size_t{3} * width * height, 0), width, height};
  for (std::int64_t y = 0; y < height; ++y) {
    const std::uint8_t* from = rgb.data[0] + down * (how.flipped ? height - 1 - y : y);
    char* to = &picture.pixels[3 * y * width];
    if (!how.transposed && !how.mirrored) {
      std::memcpy(to, from, std::size_t{3} * width);
      continue;
    }
    for (std::int64_t x = 0; x < width; ++x)
      std::memcpy(to + 3 * x, from + across * (how.mirrored ? width - 1 - x : x), 3);
  }
  return picture;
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
  av_dict_set(&options, "flv_full_metadata", "1", 0);  // for the file's size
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

  decoder_.reset(allocated(avcodec_alloc_context3(codec)));
  require(avcodec_parameters_to_context(decoder_.get(), stream_->codecpar), "cannot be decoded");
  if (const AVPacketSideData* matrix = av_packet_side_data_get(
          decoder_->coded_side_data, decoder_->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX)) {
    of_container_ = Orientation::of_matrix({matrix->data, matrix->size}).value_or(Orientation{});
    // Or the decoder would put it on the frames, where it could not be told from the stream's own.
    av_packet_side_data_remove(decoder_->coded_side_data, &decoder_->nb_coded_side_data,
                               AV_PKT_DATA_DISPLAYMATRIX);
  }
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
      if (const auto cause = shortfall(*format_, *stream_, progress_)) damaged_(*cause);
      return false;
    }
    if ((packet_->flags & AV_PKT_FLAG_CORRUPT) != 0) damaged_("a packet is incomplete");
    if (packet_->stream_index != stream_->index) continue;
    progress_.add(*packet_);
    return true;
  }
}

void Clip::note_orientation() {
  // In H.264 one message holds for the frames up to the next key frame, but FFmpeg passes it on
  // with the first alone.
  if (const AVFrameSideData* matrix =
          av_frame_get_side_data(frame_.get(), AV_FRAME_DATA_DISPLAYMATRIX)) {
    of_stream_ = Orientation::of_matrix({matrix->data, matrix->size});
  } else if (decoder_->codec_id != AV_CODEC_ID_H264 || (frame_->flags & AV_FRAME_FLAG_KEY) != 0) {
    of_stream_.reset();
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
      note_orientation();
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
  return as_displayed(*rgb, of_stream_.value_or(of_container_));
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

#include "byte_input.hpp"

#include <arrow/result.h>
#include <arrow/util/compression.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

namespace riffle::tabular {
namespace {

constexpr std::size_t kChunk = std::size_t{64} << 10;

int milliseconds_until(Deadline deadline) {
  if (deadline == kForever) return -1;
  const auto left = deadline - std::chrono::steady_clock::now();
  return std::max<std::int64_t>(0, std::chrono::ceil<std::chrono::milliseconds>(left).count());
}

/// Arrow decompresses, but has to be told the format. These are the formats' own signatures.
arrow::Compression::type compression_of(std::string_view start) {
  if (start.size() < 4) return arrow::Compression::UNCOMPRESSED;
  if (start.starts_with("\x1f\x8b")) return arrow::Compression::GZIP;
  // RFC 8878 lets any of 16 skippable frames come first.
  const bool skippable = (start[0] & 0xf0) == 0x50 && start.substr(1, 3) == "\x2a\x4d\x18";
  if (skippable || start.starts_with("\x28\xb5\x2f\xfd")) return arrow::Compression::ZSTD;
  // A block, or the end of an empty stream.
  const std::string_view next = start.substr(4, 6);
  if (start.starts_with("BZh") && (next == "1AY&SY" || next == "\x17rE8P\x90"))
    return arrow::Compression::BZ2;
  return arrow::Compression::UNCOMPRESSED;
}

}  // namespace

ByteInput::ByteInput(const Source& source) : source_(source) {
  if (source.path != "-") descriptor_ = ::open(source.path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status{};
  if (descriptor_ < 0 || ::fstat(descriptor_, &status) != 0) {
    source.refuse(0, std::string("cannot be opened: ") + std::strerror(errno));
  }
  live_ = source.path == "-" || !S_ISREG(status.st_mode);
}

ByteInput::~ByteInput() {
  if (source_.path != "-") ::close(descriptor_);
}

Read ByteInput::read(std::string& out, Deadline deadline) {
  if (peeked_.empty()) return read_plain(out, deadline);
  out += std::exchange(peeked_, {});
  return Read::Ready;
}

std::string_view ByteInput::peek(std::size_t count) {
  while (peeked_.size() < count && read_plain(peeked_, kForever) == Read::Ready) {
  }
  return std::string_view(peeked_).substr(0, count);
}

Read ByteInput::read_raw(Deadline deadline) {
  if (ended_) return Read::End;
  if (live_) {
    pollfd input{descriptor_, POLLIN, 0};
    if (::poll(&input, 1, milliseconds_until(deadline)) <= 0) {
      if (deadline != kForever) return Read::NotYet;
      throw std::runtime_error(source_.locate(0, "interrupted while waiting for the first row"));
    }
  }
  const std::size_t kept = raw_.size();
  raw_.resize(kept + kChunk);
  const ssize_t count = ::read(descriptor_, raw_.data() + kept, kChunk);
  if (count < 0) source_.refuse(0, std::string("cannot be read: ") + std::strerror(errno));
  raw_.resize(kept + count);
  ended_ = count == 0;
  return ended_ ? Read::End : Read::Ready;
}

Read ByteInput::read_plain(std::string& out, Deadline deadline) {
  if (!std::exchange(started_, true)) detect_compression();
  const std::size_t before = out.size();
  while (true) {
    if (compressed()) {
      decompress(out);
    } else {
      out += raw_;
      raw_.clear();
    }
    if (out.size() > before) return Read::Ready;
    const Read status = read_raw(deadline);
    if (status == Read::End && compressed() && !decompressor_->IsFinished()) {
      source_.refuse(0, "the " + compression_ +
                            " data stops before its end, so the file is cut short; copy or "
                            "download it again");
    }
    if (status != Read::Ready) return status;
  }
}

void ByteInput::detect_compression() {
  const auto signature_length = [&] { return raw_.starts_with("BZh") ? 10U : 4U; };
  while (raw_.size() < signature_length() && read_raw(kForever) == Read::Ready) {
  }
  const arrow::Compression::type type = compression_of(raw_);
  if (type == arrow::Compression::UNCOMPRESSED) return;

  compression_ = arrow::util::Codec::GetCodecAsString(type);
  const auto codec = arrow::util::Codec::Create(type);
  if (!codec.ok()) source_.refuse(0, codec.status().message() + "; decompress the file first");
  decompressor_ = (*codec)->MakeDecompressor().ValueOr(nullptr);
  if (!decompressor_) throw std::runtime_error("cannot start a " + compression_ + " decompressor");
}

/// Appends nothing only if it needs more input.
void ByteInput::decompress(std::string& out) {
  const auto check = [&](const arrow::Status& status) {
    if (status.ok()) return;
    source_.refuse(0, "the " + compression_ + " data is damaged (" + status.message() +
                          "); copy or download the file again");
  };
  const std::size_t kept = out.size();
  while (out.size() == kept) {
    if (decompressor_->IsFinished()) {
      raw_.erase(0, raw_.find_first_not_of('\0'));  // tape and block devices pad with zeros
      if (raw_.empty()) return;
      check(decompressor_->Reset());  // files joined with `cat`
    }
    out.resize(kept + kChunk);
    const auto step = decompressor_->Decompress(
        std::ssize(raw_), reinterpret_cast<const std::uint8_t*>(raw_.data()), kChunk,
        reinterpret_cast<std::uint8_t*>(out.data() + kept));
    check(step.status());
    out.resize(kept + step->bytes_written);
    raw_.erase(0, step->bytes_read);
    if (step->bytes_read == 0) return;
  }
}

}  // namespace riffle::tabular

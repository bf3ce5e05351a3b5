// The bytes of a file or a pipe, decompressed if they are gzip, Zstandard or bzip2.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "source.hpp"

namespace arrow::util {
class Decompressor;
}

namespace riffle::tabular {

class ByteInput {
 public:
  explicit ByteInput(const Source& source);
  ByteInput(const ByteInput&) = delete;
  ByteInput& operator=(const ByteInput&) = delete;
  ~ByteInput();

  /// Appends at most 64 KiB.
  Read read(std::string& out, Deadline deadline);
  /// Waits for the next `count` bytes, or the end, and leaves them to be read.
  std::string_view peek(std::size_t count);

  /// Not a regular file: it may keep us waiting, and cannot be read twice.
  bool live() const { return live_; }
  /// Known after the first read or peek.
  bool compressed() const { return decompressor_ != nullptr; }

 private:
  Read read_raw(Deadline deadline);
  Read read_plain(std::string& out, Deadline deadline);
  void detect_compression();
  void decompress(std::string& out);

  const Source& source_;
  int descriptor_ = 0;
  bool live_ = false;
  bool started_ = false;
  bool ended_ = false;
  std::string raw_;
  std::string peeked_;
  std::string compression_;
  std::shared_ptr<arrow::util::Decompressor> decompressor_;
};

}  // namespace riffle::tabular

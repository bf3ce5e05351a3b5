// A moving window on a file's text, in UTF-8, that knows its line number.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "byte_input.hpp"
#include "encoding.hpp"
#include "record.hpp"

namespace riffle::tabular {

class TextInput {
 public:
  TextInput(const Source& source, std::unique_ptr<ByteInput> bytes);

  /// What has been read and not consumed.
  std::string_view text() const { return std::string_view(buffer_).substr(start_); }
  /// Whether text() reaches the end of the file.
  bool at_end() const { return at_end_; }
  /// Whether more can be asked for without meeting the end or bytes that are not valid.
  bool can_extend() const { return !at_end_ && !undecodable_; }
  /// On which text() starts.
  std::int64_t line() const { return line_; }

  /// Lengthens text(), or finds the end. Refuses to pass the limit on a row's length.
  Read extend(Deadline deadline);
  void consume(std::size_t length);

  /// Consumes the next piece. `split` gets text() and at_end(), and returns the piece's length, or
  /// nothing if it needs more text.
  template <class Split>
  Read take(Deadline deadline, Split split) {
    while (true) {
      std::optional<std::size_t> length;
      try {
        length = split(text(), at_end_);
      } catch (const Malformed& error) {
        source_.refuse(line_, error.what());
      }
      if (length) {
        check_row_length(*length);
        consume(*length);
        return Read::Ready;
      }
      if (const Read status = extend(deadline); status != Read::Ready) return status;
    }
  }

 private:
  Read read_chunk(Deadline deadline);
  void check_row_length(std::size_t length) const;

  const Source& source_;
  std::unique_ptr<ByteInput> bytes_;
  Decoder decoder_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::int64_t line_ = 1;
  char last_consumed_ = 0;
  bool at_start_ = true;
  bool at_end_ = false;
  bool undecodable_ = false;  ///< the bytes after text() are not valid
};

}  // namespace riffle::tabular

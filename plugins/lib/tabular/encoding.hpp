// Turns a file's bytes into UTF-8, a piece at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct UConverter;

namespace riffle::tabular {

/// The encoding that a file's first four bytes show, by a byte-order mark or by their zeros.
std::optional<std::string> detect_encoding(std::string_view start);

class Decoder {
 public:
  /// Without an encoding, the first text that is not ASCII decides: UTF-8 if it is valid, and
  /// otherwise Windows-1252. Throws Malformed for an unknown name.
  explicit Decoder(const std::optional<std::string>& encoding);

  /// Appends the text, and keeps back a character that is not complete. At bytes that are not
  /// valid it stops and returns false.
  bool decode(std::string_view bytes, bool at_end, std::string& out);

  const std::string& encoding() const { return encoding_; }
  /// Whether it fell back on Windows-1252.
  bool guessed() const { return guessed_; }

 private:
  bool convert(std::string_view bytes, bool at_end, std::string& out);

  std::string encoding_;
  bool settled_;
  bool guessed_ = false;
  std::string unread_;  ///< while all has been ASCII, the bytes that have given no text yet
  std::string converted_;
  std::shared_ptr<UConverter> from_;
  std::shared_ptr<UConverter> to_;
};

}  // namespace riffle::tabular

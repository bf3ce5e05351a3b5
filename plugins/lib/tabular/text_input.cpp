#include "text_input.hpp"

#include <algorithm>
#include <utility>

#include "limits.hpp"

namespace riffle::tabular {
namespace {

constexpr std::string_view kByteOrderMark = "\ufeff";

Decoder decoder_for(const Source& source, ByteInput& bytes) {
  try {
    const std::optional<std::string> shown = detect_encoding(bytes.peek(4));
    return Decoder(shown ? shown : source.options.encoding);
  } catch (const Malformed& error) {
    throw BadInput(error.what(), "encoding");
  }
}

}  // namespace

TextInput::TextInput(const Source& source, std::unique_ptr<ByteInput> bytes)
    : source_(source), bytes_(std::move(bytes)), decoder_(decoder_for(source, *bytes_)) {}

Read TextInput::extend(Deadline deadline) {
  if (at_end_) return Read::End;
  buffer_.erase(0, std::exchange(start_, 0));
  if (undecodable_) {
    source_.refuse(line_ + std::ranges::count(buffer_, '\n'),
                   "this line is not valid " + decoder_.encoding() +
                       "; save the whole file as UTF-8, or name its encoding with \"encoding\"");
  }
  check_row_length(buffer_.size());
  // A long row is split afresh after each call, so doubling keeps the work linear.
  const std::size_t wanted = std::min(2 * buffer_.size(), kMaxRowBytes + 1);
  if (read_chunk(deadline) == Read::NotYet) return Read::NotYet;
  while (buffer_.size() < wanted && !undecodable_ && read_chunk(kNoWait) == Read::Ready) {
  }
  return Read::Ready;
}

Read TextInput::read_chunk(Deadline deadline) {
  std::string chunk;
  const Read status = bytes_->read(chunk, deadline);
  if (status == Read::NotYet) return status;
  const bool had_guessed = decoder_.guessed();
  undecodable_ = !decoder_.decode(chunk, status == Read::End, buffer_);
  at_end_ = status == Read::End && !undecodable_;
  if (decoder_.guessed() && !had_guessed) {
    source_.warn(0, "not UTF-8, so read as Windows-1252; if it is neither, set \"encoding\"");
  }
  if (!buffer_.empty() && std::exchange(at_start_, false) && buffer_.starts_with(kByteOrderMark)) {
    buffer_.erase(0, kByteOrderMark.size());
  }
  return status;
}

void TextInput::consume(std::size_t length) {
  const std::string_view piece = text().substr(0, length);
  if (piece.empty()) return;
  // find() is vectorised, and most rows have one break, at their end.
  for (auto at = piece.find('\r'); at != std::string_view::npos; at = piece.find('\r', at + 1))
    ++line_;
  for (auto at = piece.find('\n'); at != std::string_view::npos; at = piece.find('\n', at + 1))
    line_ += (at > 0 ? piece[at - 1] : last_consumed_) != '\r' ? 1 : 0;
  last_consumed_ = piece.back();
  start_ += length;
}

void TextInput::check_row_length(std::size_t length) const {
  if (length <= kMaxRowBytes) return;
  source_.refuse(line_, "the row is longer than the limit of " +
                            std::to_string(kMaxRowBytes >> 20) +
                            " MiB; look for a quote or a bracket that is never closed, or shorten "
                            "the row");
}

}  // namespace riffle::tabular

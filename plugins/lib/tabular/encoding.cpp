#include "encoding.hpp"

#include <unicode/ucnv.h>

#include <array>
#include <cstdint>
#include <utility>

#include "record.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

constexpr const char* kUtf8 = "UTF-8";

std::shared_ptr<UConverter> open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  std::shared_ptr<UConverter> converter(ucnv_open(encoding.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status)) {
    throw Malformed("no encoding is called " + quote(encoding) +
                    "; use a name like \"utf-8\", \"windows-1251\" or \"shift_jis\"");
  }
  return converter;
}

}  // namespace

std::optional<std::string> detect_encoding(std::string_view start) {
  UErrorCode status = U_ZERO_ERROR;
  const auto length = static_cast<std::int32_t>(start.size());
  if (const char* name = ucnv_detectUnicodeSignature(start.data(), length, nullptr, &status)) {
    if (is_any_of(name, {kUtf8, "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})) return name;
  }
  if (length < 4) return std::nullopt;
  if (start[0] != 0 && start[1] == 0 && start[2] != 0 && start[3] == 0) return "UTF-16LE";
  if (start[0] == 0 && start[1] != 0 && start[2] == 0 && start[3] != 0) return "UTF-16BE";
  return std::nullopt;
}

Decoder::Decoder(const std::optional<std::string>& encoding)
    : encoding_(encoding.value_or(kUtf8)),
      settled_(encoding.has_value()),
      from_(open_converter(encoding_)),
      to_(open_converter(kUtf8)) {}

bool Decoder::decode(std::string_view bytes, bool at_end, std::string& out) {
  const std::size_t kept = out.size();
  const bool valid = convert(bytes, at_end, out);
  const std::string_view text = std::string_view(out).substr(kept);
  settled_ = settled_ || !is_ascii(text);
  if (settled_) return valid;
  (unread_ += bytes).erase(0, text.size());
  if (valid) return true;
  const std::string rest = std::move(unread_);
  *this = Decoder("windows-1252");
  guessed_ = true;
  return convert(rest, at_end, out);
}

bool Decoder::convert(std::string_view bytes, bool at_end, std::string& out) {
  // A byte gives at most two UTF-16 units, and a unit at most three bytes of UTF-8.
  const std::size_t room = 6 * bytes.size() + 32;
  if (converted_.size() < room) converted_.resize(room);
  std::array<char16_t, 1024> pivot;
  char16_t* pivot_start = pivot.data();
  char16_t* pivot_end = pivot.data();
  char* end = converted_.data();
  const char* const limit = end + room;
  const char* next = bytes.empty() ? "" : bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_convertEx(to_.get(), from_.get(), &end, limit, &next, next + bytes.size(), pivot.data(),
                 &pivot_start, &pivot_end, pivot.data() + pivot.size(), /*reset=*/0,
                 static_cast<UBool>(at_end), &status);
  // At bytes that are not valid, the text before them is still in the pivot.
  const char16_t* left = pivot_start;
  UErrorCode flushed = U_ZERO_ERROR;
  if (U_FAILURE(status))
    ucnv_fromUnicode(to_.get(), &end, limit, &left, pivot_end, nullptr, /*flush=*/1, &flushed);
  out.append(converted_.data(), end);
  return U_SUCCESS(status);
}

}  // namespace riffle::tabular

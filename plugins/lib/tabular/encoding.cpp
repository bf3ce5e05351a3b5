#include "encoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

#include <cstdint>

#include "record.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

constexpr const char* kUtf8 = "UTF-8";

struct Utf8Prefix {
  std::size_t length;
  bool may_go_on;  ///< all that follows it is the start of a character
};

Utf8Prefix valid_utf8(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    UChar32 character = 0;
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro
    U8_NEXT(bytes, next, text.size(), character);
    if (character < 0) return {start, next == text.size() && U8_IS_LEAD(bytes[start])};
  }
  return {text.size(), true};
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

Decoder::Decoder(const std::optional<std::string>& encoding) {
  if (encoding) use(*encoding);
}

void Decoder::use(const std::string& encoding) {
  encoding_ = encoding;
  if (ucnv_compareNames(encoding.c_str(), kUtf8) == 0) return;
  UErrorCode status = U_ZERO_ERROR;
  converter_.reset(ucnv_open(encoding.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (U_FAILURE(status)) {
    throw Malformed("no encoding is called " + quote(encoding) +
                    "; use a name like \"utf-8\", \"windows-1251\" or \"shift_jis\"");
  }
}

bool Decoder::decode(std::string_view bytes, bool at_end, std::string& out) {
  pending_ += bytes;
  if (converter_) return convert(at_end, out);

  const Utf8Prefix valid = valid_utf8(pending_);
  const std::string_view text(pending_.data(), valid.length);
  if (encoding_.empty() && !is_ascii(text)) encoding_ = kUtf8;
  out += text;
  pending_.erase(0, valid.length);
  if (pending_.empty() || (valid.may_go_on && !at_end)) return true;
  if (!encoding_.empty()) return false;
  guessed_ = true;
  use("windows-1252");
  return convert(at_end, out);
}

bool Decoder::convert(bool at_end, std::string& out) {
  // A byte gives at most two UTF-16 units, and a unit at most three bytes of UTF-8.
  std::u16string wide(2 * pending_.size() + 8, 0);
  char16_t* wide_end = wide.data();
  const char* next = pending_.data();
  UErrorCode decoded = U_ZERO_ERROR;
  ucnv_toUnicode(converter_.get(), &wide_end, wide.data() + wide.size(), &next,
                 next + pending_.size(), nullptr, static_cast<UBool>(at_end), &decoded);
  pending_.clear();

  const auto units = static_cast<std::int32_t>(wide_end - wide.data());
  const std::size_t kept = out.size();
  out.resize(kept + 3 * units);
  std::int32_t length = 0;
  UErrorCode encoded = U_ZERO_ERROR;
  u_strToUTF8(out.data() + kept, 3 * units, &length, wide.data(), units, &encoded);
  out.resize(kept + (U_SUCCESS(encoded) ? length : 0));
  return U_SUCCESS(decoded) && U_SUCCESS(encoded);
}

}  // namespace riffle::tabular

// A file's way from bytes to cells: the encoding, the dialect, and its rows as CSV and as JSON.
#include <tabular/dialect.hpp>
#include <tabular/encoding.hpp>
#include <tabular/json.hpp>

#include "target.hpp"

namespace {

using namespace riffle::tabular;

/// Every row must move the reader forward, and stay within the text.
template <class Split>
void read_rows(std::string_view text, Split split) {
  while (!text.empty()) {
    const std::optional<std::size_t> length = split(text);
    if (!length) return;
    require(*length > 0 && *length <= text.size());
    text.remove_prefix(*length);
  }
}

}  // namespace

void exercise(std::string_view input) try {
  Decoder decoder(detect_encoding(input));
  std::string text;
  const std::size_t half = input.size() / 2;
  if (decoder.decode(input.substr(0, half), false, text))
    decoder.decode(input.substr(half), true, text);

  const bool at_end = input.size() % 4 != 0;
  if (text.starts_with('{')) {
    JsonMembers members;
    split_object(text, at_end, members);
    return;
  }
  const Dialect dialect = detect_dialect(text, at_end, {});
  require(dialect.rival_offset.value_or(text.size()) >= dialect.header_offset);
  require(dialect.header_offset <= text.size());
  std::vector<Cell> cells;
  read_rows(std::string_view(text).substr(dialect.header_offset),
            [&](std::string_view rest) { return split_row(rest, at_end, dialect.syntax, cells); });
} catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): a refusal is a sound result.
}

// RE2's words are ASCII, and it cannot look around. So each character of a text is wrapped in two
// ASCII ones of its class: "é!" becomes "aéa ! ". Between the triples RE2's own \b is right, and
// each atom of the pattern is made to match a triple. The search still takes linear time.
#include "pattern.hpp"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <riffle/context.hpp>
#include <tabular/text.hpp>

namespace riffle::test_filter {
namespace {

void wrap(std::string_view text, std::string& wrapped) {
  wrapped.clear();
  bool in_word = false;
  for (std::int64_t at = 0; at < std::ssize(text);) {
    const std::int64_t start = at;
    UChar32 character = 0;
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): within ICU's macro
    U8_NEXT(text.data(), at, std::ssize(text), character);
    const std::uint32_t category = character < 0 ? 0 : U_GET_GC_MASK(character);
    // A mark belongs to what it follows, which may be a letter or an emoji.
    if ((category & U_GC_M_MASK) == 0)
      in_word = (category & (U_GC_L_MASK | U_GC_N_MASK | U_GC_PC_MASK)) != 0;
    const char wrapper = in_word ? 'a' : character == '\n' ? '\n' : ' ';
    ((wrapped += wrapper) += character < 0 ? "\ufffd" : text.substr(start, at - start)) += wrapper;
  }
}

std::string triple_of(std::string_view atom) {
  if (atom == R"(\w)") return "(?:a(?s:.)a)";
  if (atom == R"(\W)") return R"((?:\s(?s:.)\s))";
  std::string triple = R"((?:\C)";
  while (!atom.empty()) {
    const std::string_view piece = atom.substr(0, atom.front() == '\\' ? 2 : 1);
    atom.remove_prefix(piece.size());
    triple += piece == R"(\w)"   ? R"(\pL\pM\pN\p{Pc})"
              : piece == R"(\W)" ? R"(\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}\pS\pZ\pC)"
                                 : piece;
  }
  return triple + R"(\C))";
}

/// Of a valid pattern.
std::string for_triples(std::string_view source) {
  const RE2 quoted(R"((?s)\\Q(.*?)(?:\\E|$))");
  const RE2 character("(?s)(.)");
  const RE2 no_atom(R"((\(\?P?<[^>]*>|\(\?[-a-zA-Z]*[:)]|[()|*+?^$]|\{\d+(?:,\d*)?\}|\\[bBAz]))");
  const RE2 atom(R"((?s)(\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]])*\])"
                 R"(|\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\[0-7]{1,3}|\\?.))");
  std::string pattern = R"(\A(?:\C(?s:.)\C)*?(?:)";
  for (std::string_view token;;) {
    if (RE2::Consume(&source, quoted, &token)) {
      for (std::string_view one; RE2::Consume(&token, character, &one);)
        pattern += triple_of(RE2::QuoteMeta(one));
    } else if (RE2::Consume(&source, no_atom, &token)) {
      pattern += token;
    } else if (RE2::Consume(&source, atom, &token)) {
      pattern += triple_of(token);
    } else {
      return pattern + ')';
    }
  }
}

void require_valid(const RE2& compiled, const std::string& source) {
  if (compiled.ok()) return;
  throw BadInput("the pattern " + tabular::quote(source) + " is not valid (" + compiled.error() +
                     "); write it in RE2's syntax",
                 "test");
}

}  // namespace

Pattern::Pattern(const std::string& source) : plain_(source, RE2::Quiet) {
  require_valid(plain_, source);
  if (!RE2::PartialMatch(source, R"(\\[bBwW])")) return;
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(std::int64_t{256} << 20);  // a class of all letters is large, and may repeat
  require_valid(for_wrapped_.emplace(for_triples(source), options), source);
}

bool Pattern::found_in(std::string_view text) {
  if (!for_wrapped_ || tabular::is_ascii(text)) return RE2::PartialMatch(text, plain_);
  wrap(text, wrapped_);
  return RE2::PartialMatch(wrapped_, *for_wrapped_);
}

}  // namespace riffle::test_filter

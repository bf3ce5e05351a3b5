#include "verdict.hpp"

#include <tabular/text.hpp>

namespace riffle::llm {
namespace {

std::optional<bool> meaning(std::string_view word) {
  if (tabular::is_any_of(word, {"yes", "true"})) return true;
  if (tabular::is_any_of(word, {"no", "false"})) return false;
  return std::nullopt;
}

/// A model that speaks of itself is mostly declining, as in "No, I can't help with that".
bool shows_doubt(std::string_view word) {
  return tabular::is_any_of(
      word,
      {"i",       "sorry",    "but",    "however",      "although",    "though",    "unless",
       "if",      "wait",     "maybe",  "perhaps",      "possibly",    "probably",  "might",
       "depends", "unclear",  "unsure", "uncertain",    "unknown",     "ambiguous", "sure",
       "cannot",  "unable",   "tell",   "determine",    "determined",  "enough",    "impossible",
       "or",      "actually", "really", "insufficient", "information", "ai",        "answered",
       "can",     "could",    "may"});
}

void skip_any_of(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view take_marked_word(std::string_view& text) {
  skip_any_of(text, " \t\r\n*_`\"'#([");
  const std::string_view word = tabular::take_while(text, tabular::is_letter);
  skip_any_of(text, " \t*_`\"')]");
  return word;
}

/// Unlike what follows in "No idea", "No-one" or "yes/no".
bool begins_with_break(std::string_view text) {
  return text.empty() || std::string_view(".,!:;\r\n").find(text.front()) != text.npos ||
         text.starts_with("- ") || text.starts_with("\u2013") || text.starts_with("\u2014");
}

}  // namespace

std::optional<bool> verdict(std::string_view reply) {
  std::string_view first = take_marked_word(reply);
  if (tabular::equal_ignoring_case(first, "answer") && tabular::take(reply, ":"))
    first = take_marked_word(reply);
  const std::optional<bool> said = meaning(first);
  if (!said || !begins_with_break(reply) || reply.find('?') != reply.npos) return std::nullopt;
  while (!reply.empty()) {
    tabular::take_while(reply, [](char c) { return !tabular::is_letter(c); });
    const std::string_view word = tabular::take_while(reply, tabular::is_letter);
    const bool takes_back = *said && tabular::is_any_of(word, {"not", "never"});
    if (meaning(word) == !*said || takes_back || shows_doubt(word)) return std::nullopt;
  }
  return said;
}

}  // namespace riffle::llm

#include "experiment/formula.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "support/limits.hpp"

namespace riffle::host {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::string_view kNameEnders = " \t\r\n(),`&|!~\"'<>=";

bool spells(std::string_view word, const char* keyword) {
  return boost::iequals(word, std::string_view(keyword), std::locale::classic());
}

bool is_keyword(std::string_view word) {
  return spells(word, "and") || spells(word, "or") || spells(word, "not");
}

bool begins_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

class FormulaParser {
 public:
  explicit FormulaParser(std::string_view text) : text_(text) { advance(0); }

  Formula whole() {
    Formula formula = any_of();
    if (!rest().empty()) expected("\"and\", \"or\" or the end");
    return formula;
  }

 private:
  std::string_view rest() const { return text_.substr(at_); }
  std::string_view word() const { return rest().substr(0, rest().find_first_of(kNameEnders)); }
  void advance(std::size_t bytes) {
    at_ = std::min(text_.find_first_not_of(kSpaces, at_ + bytes), text_.size());
  }
  bool take(char sign) {
    if (!rest().starts_with(sign)) return false;
    advance(1);
    return true;
  }
  bool take(const char* keyword) {
    if (!spells(word(), keyword)) return false;
    advance(word().size());
    return true;
  }

  [[noreturn]] void refuse(std::size_t place, const std::string& fault) const {
    throw InputError(fmt::format("{}: {}", place_in(text_, place), fault));
  }
  [[noreturn]] void expected(std::string_view what) const {
    std::string found = word().empty() ? std::string(rest().substr(0, 1)) : std::string(word());
    std::string advice;
    if (found == "&" || found == "|" || found == "!" || found == "~") {
      advice = "; write and, or and not as words";
    } else if (found == "\"" || found == "'") {
      advice = "; put an odd name in `backticks`";
    } else if (found == "<" || found == ">" || found == "=") {
      advice = "; a comparison is a filter, so name it under [filters]";
    }
    found = found.empty() ? "the end" : fmt::format("\"{:.40}\"", found);
    refuse(at_, fmt::format("expected {}, but found {}{}", what, found, advice));
  }

  Formula any_of() { return chain("or", &FormulaParser::all_of, false); }
  Formula all_of() { return chain("and", &FormulaParser::operand, true); }

  Formula chain(const char* keyword, Formula (FormulaParser::*part)(), bool needs_all) {
    Formula group{Formula::Kind::AtLeast};
    group.parts.push_back((this->*part)());
    while (take(keyword)) group.parts.push_back((this->*part)());
    if (group.parts.size() == 1) return std::move(group.parts[0]);
    group.need = needs_all ? static_cast<int>(group.parts.size()) : 1;
    return group;
  }

  Formula operand() {
    if (depth_++ > limits::kFormulaDepth)
      refuse(at_, fmt::format("a formula may nest at most {} deep", limits::kFormulaDepth));
    Formula formula{Formula::Kind::Not};
    if (take("not")) {
      formula.parts.push_back(operand());
    } else if (take('(')) {
      formula = any_of();
      if (!take(')')) expected("\"and\", \"or\" or \")\"");
    } else {
      const bool counts = spells(word(), "atleast");
      formula = name();
      if (counts && take('(')) formula = at_least();
      if (formula.kind == Formula::Kind::Name && rest().starts_with('('))
        refuse(formula.place, "the only function is atleast(k, ...); or is \"and\" missing?");
    }
    --depth_;
    return formula;
  }

  Formula at_least() {
    Formula group{Formula::Kind::AtLeast};
    const std::size_t place = at_;
    const std::string_view count = word();
    const auto [end, fault] = std::from_chars(count.begin(), count.end(), group.need);
    if (fault != std::errc() || end != count.end()) expected("a whole number");
    advance(count.size());
    while (take(',')) group.parts.push_back(any_of());
    if (group.parts.empty()) expected("\",\"");
    if (!take(')')) expected("\",\" or \")\"");
    if (group.need < 1 || group.need > std::ssize(group.parts)) {
      refuse(place,
             fmt::format("at least {} of {} is always {}; give a count from 1 to {}", group.need,
                         group.parts.size(), group.need < 1, group.parts.size()));
    }
    return group;
  }

  Formula name() {
    Formula formula{.place = at_};
    if (!rest().starts_with('`')) {
      if (word().empty() || is_keyword(word())) expected("a name, \"not\" or \"(\"");
      formula.name = word();
      advance(formula.name.size());
      return formula;
    }
    for (std::size_t start = at_ + 1;;) {  // Two backticks stand for one.
      const std::size_t end = text_.find('`', start);
      if (end == std::string_view::npos) refuse(at_, "this backtick is never closed");
      formula.name += text_.substr(start, end - start);
      if (!text_.substr(end).starts_with("``")) {
        advance(end + 1 - at_);
        return formula;
      }
      formula.name += '`';
      start = end + 2;
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

Formula parse_formula(std::string_view text) { return FormulaParser(text).whole(); }

std::string place_in(std::string_view text, std::size_t byte) {
  constexpr std::size_t kShownEachSide = 40;
  std::size_t first = byte - std::min(byte, kShownEachSide);
  std::size_t stop = std::min(byte + kShownEachSide, text.size());
  while (first < byte && !begins_character(text[first])) ++first;
  while (stop > byte && stop < text.size() && !begins_character(text[stop])) --stop;
  return fmt::format("at character {} of \"{}{}{}\"",
                     std::ranges::count_if(text.substr(0, byte), begins_character) + 1,
                     first > 0 ? "..." : "", text.substr(first, stop - first),
                     stop < text.size() ? "..." : "");
}

std::string spelled_name(std::string_view name) {
  if (!name.empty() && !is_keyword(name) && name.find_first_of(kNameEnders) == std::string::npos)
    return std::string(name);
  return "`" + boost::replace_all_copy(std::string(name), "`", "``") + "`";
}

}  // namespace riffle::host

// An RE2 pattern in which \b, \B, \w and \W know the letters of every script.
#pragma once

#include <re2/re2.h>

#include <optional>
#include <string>
#include <string_view>

namespace riffle::test_filter {

class Pattern {
 public:
  /// Throws BadInput.
  explicit Pattern(const std::string& source);

  /// Whether it matches anywhere in the text.
  bool found_in(std::string_view text);

 private:
  RE2 plain_;
  std::optional<RE2> for_wrapped_;  ///< if the pattern speaks of words
  std::string wrapped_;
};

}  // namespace riffle::test_filter

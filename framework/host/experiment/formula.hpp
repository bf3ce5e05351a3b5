// The text of a query, as a tree of names. docs/formulas.md has the language.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/errors.hpp"

namespace riffle::host {

struct Formula {
  enum class Kind { Name, Not, AtLeast };

  Kind kind = Kind::Name;
  std::string name{};
  std::size_t place = 0;  ///< of a name in the text, in bytes
  int need = 0;           ///< all the parts for `and`, and one for `or`
  std::vector<Formula> parts{};
};

/// Throws an InputError that gives the place of the mistake.
Formula parse_formula(std::string_view text);

/// `at character 7 of "a and bb"`, with a long text cut short.
std::string place_in(std::string_view text, std::size_t byte);

/// The name as a formula must write it: in backticks, unless it can stand bare.
std::string spelled_name(std::string_view name);

}  // namespace riffle::host

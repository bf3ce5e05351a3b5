// A random formula in which each of some names stands once.
#pragma once

#include <algorithm>
#include <riffle/random.hpp>
#include <span>
#include <string>

namespace riffle::common {

/// It splits the names into two to four parts, again and again. A fifth of the parts are negated,
/// and a third of the groups that can be are an at-least; the others are `and` and `or` alike.
inline std::string random_formula(Random& random, std::span<const std::string> names) {
  std::string text = random.chance(0.2) ? "not " : "";
  if (names.size() == 1) return text + names[0];
  const int parts = random.between(2, std::min(static_cast<int>(names.size()), 4));
  std::string joint = random.chance(0.5) ? " and " : " or ";
  if (parts > 2 && random.chance(1.0 / 3)) {
    joint = ", ";
    text += "atleast(" + std::to_string(random.between(2, parts - 1)) + joint;
  } else {
    text += "(";
  }
  for (int left = parts; left > 1; --left) {
    const int most = 2 * static_cast<int>(names.size()) / left - 1;
    const int size = random.between(1, std::min(most, static_cast<int>(names.size()) - left + 1));
    text += random_formula(random, names.first(size));
    text += joint;
    names = names.subspan(size);
  }
  return text + random_formula(random, names) + ")";
}

}  // namespace riffle::common

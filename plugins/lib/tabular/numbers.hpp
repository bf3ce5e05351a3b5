// Numbers as people write them.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace riffle::tabular {

/// The number as a program writes it, if the text is one with this decimal mark ('.' or ',').
/// Thousands may be set apart by the other mark, a space or an apostrophe: "1.234,5" is "1234.5".
std::optional<std::string> plain_number(std::string_view text, char decimal);

/// With either decimal mark.
bool is_number(std::string_view text);

/// The fewest digits that read as this double.
std::string shortest_spelling(double number);

/// Of two finite numbers as a program writes them, however many digits they have.
std::strong_ordering compare_spelled(std::string_view a, std::string_view b);

/// Whether the text is what printing the double gives, with as many digits as the text has.
bool is_print_of(double number, std::string_view text);

/// "NA", "null" and the like. They mean "missing" only among numbers or dates: NA is also Namibia.
bool is_missing_mark(std::string_view text);

}  // namespace riffle::tabular

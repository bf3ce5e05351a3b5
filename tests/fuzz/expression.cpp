// The argument of the filter `test` is either parsed or refused as bad input.
#include <filters/test/expression.hpp>
#include <riffle/context.hpp>
#include <tabular/numbers.hpp>

#include "target.hpp"

void exercise(std::string_view input) try {
  require(riffle::tabular::compare_spelled(input, input) == 0);
  const auto expression = riffle::test_filter::parse_expression(input);
  require(expression.field.size() + expression.text.size() <= input.size());
} catch (const riffle::BadInput&) {  // NOLINT(bugprone-empty-catch): a refusal is a sound result.
}

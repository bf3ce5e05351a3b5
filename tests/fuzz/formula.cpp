// A formula is parsed or refused, and what is parsed reads back the same when written out.
#include "experiment/formula.hpp"

#include "target.hpp"

namespace {

using riffle::host::Formula;

std::string written(const Formula& formula) {
  if (formula.kind == Formula::Kind::Name) return riffle::host::spelled_name(formula.name);
  if (formula.kind == Formula::Kind::Not) return "not " + written(formula.parts.at(0));
  require(formula.need >= 1 && formula.need <= std::ssize(formula.parts));
  std::string text = "atleast(" + std::to_string(formula.need);
  for (const Formula& part : formula.parts) text += ", " + written(part);
  return text + ")";
}

}  // namespace

void exercise(std::string_view input) {
  using namespace riffle::host;
  require(parse_formula(spelled_name(input)).name == input);
  std::string text;
  try {
    text = written(parse_formula(input));
  } catch (const InputError&) {
    return;
  }
  // Written so, each `and` and `or` is a level of its own, and can pass the limit on nesting.
  if (input.size() < 200) require(written(parse_formula(text)) == text);
}

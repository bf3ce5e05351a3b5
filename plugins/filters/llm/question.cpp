#include "question.hpp"

#include <nlohmann/json.hpp>
#include <tabular/dates.hpp>
#include <tabular/numbers.hpp>
#include <tabular/text.hpp>

namespace riffle::llm {
namespace {

/// The value as its file has it, or else as a text file would.
std::optional<std::string> as_written(const Field& field) {
  using Exact = ExactValue::Kind;
  const Value value = field.read();
  const bool is_real = value.type() == Value::Type::Real;
  if (value.missing() || (is_real && std::isnan(*value.number()))) return std::nullopt;
  const ExactValue exact = field.read_exact();
  switch (exact.kind()) {
    case Exact::Written:
    case Exact::WideInteger:
    case Exact::Decimal: return std::string(exact.text());
    case Exact::Timestamp: return tabular::iso_date(exact.time());
    case Exact::Date: return tabular::iso_date(exact.time(), false);
    default: break;
  }
  switch (value.type()) {
    case Value::Type::Bool: return value.integer() != 0 ? "true" : "false";
    case Value::Type::Integer: return std::to_string(value.integer());
    case Value::Type::Real: return tabular::shortest_spelling(*value.number());
    case Value::Type::Time: return tabular::iso_date(*value.number());
    default: return std::string(value.text());
  }
}

bool is_utf8(const std::string& text) {
  try {
    return tabular::is_ascii(text) || !nlohmann::json(text).dump().empty();
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

}  // namespace

Question::Question(std::string_view source, const FieldContext& context) {
  while (!source.empty()) {
    if (source.starts_with("{{") || source.starts_with("}}")) {
      last_text_ += source.front();
      source.remove_prefix(2);
    } else if (source.front() == '{' || source.front() == '}') {
      const std::size_t end = source.find_first_of("{}\"\n", 1);
      if (source.front() == '}' || end == std::string_view::npos || source[end] != '}' ||
          end == 1) {
        throw BadInput("the brace at " + tabular::quote(source) +
                           " encloses no field; write {NAME} for a field, and {{ or }} for a brace",
                       "llm");
      }
      const std::string name(source.substr(1, end - 1));
      places_.push_back({std::exchange(last_text_, ""), name, context.field(name)});
      source.remove_prefix(end + 1);
    } else {
      last_text_ += tabular::take_while(source, [](char c) { return c != '{' && c != '}'; });
    }
  }
  if (places_.empty())
    throw BadInput("the question is the same for every item; name a field, as in {text}", "llm");
}

std::optional<std::string> Question::filled() const {
  std::string text;
  for (const Place& place : places_) {
    const std::optional<std::string> value = as_written(place.field);
    if (!value) return std::nullopt;
    if (!is_utf8(*value)) throw NotText(tabular::quote(place.name) + " is not a text in UTF-8");
    text.append(place.text_before).append(*value);
  }
  return text + last_text_;
}

}  // namespace riffle::llm

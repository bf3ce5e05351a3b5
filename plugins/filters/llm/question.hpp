// A question with places for an item's fields, such as "Is the writer angry? {text}".
#pragma once

#include <optional>
#include <riffle/context.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::llm {

/// A field whose value a request cannot carry.
struct NotText : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Question {
 public:
  Question() = default;
  /// Throws BadInput for a stray brace or an unknown field.
  Question(std::string_view source, const FieldContext& context);

  /// About the current item; nothing if one of its fields is missing. Throws NotText.
  std::optional<std::string> filled() const;

 private:
  struct Place {
    std::string text_before;
    std::string name;
    Field field;
  };

  std::vector<Place> places_;
  std::string last_text_;
};

}  // namespace riffle::llm

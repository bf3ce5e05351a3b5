// The key to a server, and the means to keep it out of whatever the server sends back.
#pragma once

#include <string>
#include <string_view>

namespace riffle::llm {

class Key {
 public:
  /// For a server that asks for none.
  Key() = default;
  /// Throws BadInput unless the variable holds one.
  explicit Key(const std::string& variable);

  const std::string& secret() const { return secret_; }
  /// With "[key]" in place of the key, and of any long piece of it.
  std::string hidden_in(std::string_view text) const;
  /// For a message: the text's beginning, in quotes and without the key.
  std::string quote(std::string_view text) const;

 private:
  std::string secret_;
};

}  // namespace riffle::llm

// Where a server takes its chat requests.
#pragma once

#include <string>

namespace riffle::llm {

struct Address {
  Address() = default;
  /// Of a base such as http://127.0.0.1:8080/v1. Throws BadInput, which never repeats the text.
  explicit Address(const std::string& base);

  std::string url;
  bool is_loopback = false;
};

}  // namespace riffle::llm

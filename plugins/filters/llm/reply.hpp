// What a response says, in OpenAI's chat protocol.
#pragma once

#include <optional>
#include <string>

#include "connection.hpp"
#include "key.hpp"

namespace riffle::llm {

struct Reply {
  enum class Kind {
    Text,     ///< the model finished its reply
    Unclear,  ///< the model was asked, and gave none
    Busy,     ///< the server asks for a pause
    Refused,  ///< the same request can never succeed
    Failed    ///< it may succeed another time
  };
  struct Tokens {
    double prompt;
    double reply;
  };

  Kind kind;
  /// The reply without any reasoning before it, or else a message, which is free of the key.
  std::string text;
  double pause = 0;  ///< seconds; with 0, the host chooses
  std::optional<Tokens> tokens{};
};

Reply read_reply(const Response& response, const Key& key);

}  // namespace riffle::llm

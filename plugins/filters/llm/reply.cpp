#include "reply.hpp"

#include <nlohmann/json.hpp>

namespace riffle::llm {
namespace {

using nlohmann::json;

/// Null if the value is no object, or has no such member.
const json& member(const json& value, const char* name) {
  static const json none;
  const auto found = value.find(name);
  return found != value.end() ? *found : none;
}

std::string text_of(const json& value) { return value.is_string() ? value.get<std::string>() : ""; }

std::string_view stripped(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// JSON is quoted as it reads, since its escapes could disguise the key.
std::string complaint(const Response& response, const json& body, const Key& key) {
  constexpr std::size_t kSafeToDump = 4096;  // dump() recurses
  if (body.is_discarded()) return key.quote(stripped(response.body));
  const json& error = member(body, "error");
  for (const json* place :
       {&member(error, "message"), &error, &member(body, "message"), &member(body, "detail")}) {
    if (place->is_string()) return key.quote(text_of(*place));
  }
  return response.body.size() <= kSafeToDump
             ? key.quote(body.dump())
             : std::to_string(response.body.size()) + " bytes of JSON";
}

std::string advice(long status) {
  if (status / 100 == 3)
    return "; a redirect is not followed, so give the final address as \"url\"";
  if (status == 401 || status == 403) return "; check the key that \"key_variable\" names";
  if (status == 404 || status == 405)
    return R"(; check "model", and "url", which often ends in /v1)";
  return "";
}

Reply::Kind kind_of_failure(const Response& response, const json& body) {
  using enum Reply::Kind;
  switch (response.status) {
    // OpenAI also answers so when an account's credit is spent.
    case 429:
      return text_of(member(member(body, "error"), "code")) == "insufficient_quota" ? Refused
                                                                                    : Busy;
    case 503: return response.retry_after ? Busy : Failed;
    case 408:
    case 409:
    case 425: return Failed;
    case 501:
    case 505: return Refused;
    default: return response.status < 500 ? Refused : Failed;
  }
}

/// Some servers give a list of parts.
std::string content_of(const json& message) {
  const json& content = member(message, "content");
  if (!content.is_array()) return text_of(content);
  std::string text;
  for (const json& part : content) {
    if (text_of(member(part, "type")) == "text") text += text_of(member(part, "text"));
  }
  return text;
}

/// The opening tag is absent where a model's own template has already written it.
std::string_view without_reasoning(std::string_view text) {
  constexpr std::string_view kOpen = "<think>";
  constexpr std::string_view kClose = "</think>";
  const std::size_t end = text.find(kClose);
  if (end == std::string_view::npos) return text.starts_with(kOpen) ? "" : text;
  const bool leads = text.starts_with(kOpen) || text.find(kOpen) > end;
  return leads ? stripped(text.substr(end + kClose.size())) : text;
}

Reply read_choice(const json& choice, const Key& key) {
  using enum Reply::Kind;
  const json& message = member(choice, "message");
  if (const std::string refusal = text_of(member(message, "refusal")); !refusal.empty())
    return {Unclear, "the model refused: " + key.quote(refusal)};
  const std::string content = content_of(message);
  const std::string ending = text_of(member(choice, "finish_reason"));
  if (ending == "length")
    return {Unclear, "the reply " + key.quote(content) + " was cut short; raise \"max_tokens\""};
  if (ending == "content_filter" || ending == "error" || ending == "abort")
    return {Unclear, "the server ended the reply " + key.quote(content) + " with " + ending};
  const std::string_view text = without_reasoning(stripped(content));
  if (!text.empty()) return {Text, std::string(text)};
  if (stripped(content).empty()) return {Unclear, "the reply is empty"};
  return {Unclear, "the reply " + key.quote(content) + " has nothing but reasoning"};
}

}  // namespace

Reply read_reply(const Response& response, const Key& key) {
  using enum Reply::Kind;
  if (!response.fault.empty())
    return {Failed, "no response was read from the server: " + key.hidden_in(response.fault)};
  const json body = json::parse(response.body, nullptr, false);
  if (response.status / 100 != 2) {
    return {kind_of_failure(response, body),
            "the server answered with status " + std::to_string(response.status) + ": " +
                complaint(response, body, key) + advice(response.status),
            response.retry_after.value_or(0)};
  }
  const json& choices = member(body, "choices");
  Reply reply =
      choices.is_array() && !choices.empty() && member(choices.front(), "message").is_object()
          ? read_choice(choices.front(), key)
          : Reply{Failed, "the response is no chat completion: " + complaint(response, body, key)};
  const json& prompt = member(member(body, "usage"), "prompt_tokens");
  const json& completion = member(member(body, "usage"), "completion_tokens");
  if (prompt.is_number_unsigned() && completion.is_number_unsigned())
    reply.tokens = {prompt.get<double>(), completion.get<double>()};
  return reply;
}

}  // namespace riffle::llm

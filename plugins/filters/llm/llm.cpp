// Puts a question about an item to a server that speaks OpenAI's chat protocol. An unclear reply is
// an error, never a guess.
#include <nlohmann/json.hpp>
#include <riffle/filter.hpp>

#include "connection.hpp"
#include "question.hpp"
#include "reply.hpp"
#include "verdict.hpp"

namespace {

using namespace riffle;
using llm::Reply;
using nlohmann::json;

constexpr const char* kAskForVerdict = "Answer with one word: yes or no.";

class Llm : public Filter {
  void declare(Declaration& plugin) override {
    plugin.summary = "Asks a language model on a server; as a feature, it gives the reply";
    plugin.remote = true;
    plugin.param("llm", source_, "The question, with fields in braces: Is the writer angry? {text}")
        .required();
    plugin.param("url", url_, "The server's address, such as http://127.0.0.1:8080/v1").required();
    plugin.param("model", model_, "The model's name on that server").required();
    plugin.param("key_variable", key_variable_, "The environment variable that holds the key");
    plugin.param("system", system_, "The system prompt; by default a filter's asks for yes or no");
    plugin.param("max_tokens", max_tokens_, "The most tokens in a reply").at_least(1);
    plugin.param("temperature", temperature_, "Above 0, replies are drawn at random").within(0, 2);
    plugin.param("extra", extra_, "More of the request, as a JSON object; null removes a member");
    plugin.param("token_cost", token_cost_, "The cost of a token, to charge in place of the time")
        .within(0, 1e12);
    plugin.param("reply_token_cost", reply_token_cost_, "That of a reply's token, if it differs")
        .within(0, 1e12);
  }

  void open(FieldContext& context) override {
    if (context.calls().batch > 1) {
      throw BadInput(
          "a request holds one item; in place of \"batch\", use calls = { concurrent = " +
          std::to_string(context.calls().batch) + " }");
    }
    if (reply_token_cost_ && !token_cost_)
      throw BadInput("give \"token_cost\" too, for the prompt's tokens", "reply_token_cost");
    question_ = llm::Question(source_, context);
    address_ = llm::Address(url_);
    if (key_variable_) key_ = llm::Key(*key_variable_);
    settings_ = request_settings();
    context.define(
        json::array({source_, system_.has_value(), system_.value_or(kAskForVerdict), settings_})
            .dump());
  }

  void start(FieldContext& context) override {
    connection_.emplace(address_, key_, context.calls().timeout);
  }

  Result evaluate(const Item& /*item*/) override {
    return ask(system_.value_or(kAskForVerdict), false, [&](const std::string& reply) -> Result {
      if (const std::optional<bool> said = llm::verdict(reply)) return *said;
      return unclear("the reply " + key_.quote(reply) + " is not a clear yes or no");
    });
  }

  Result compute(const Item& /*item*/) override {
    return ask(system_.value_or(""), Value(), [&](const std::string& reply) -> Result {
      feature_ = key_.hidden_in(reply);
      return Value::of_text(feature_);
    });
  }

  /// All of a request but its messages.
  json request_settings() const {
    json settings{{"model", model_}, {"temperature", temperature_}, {"stream", false}};
    if (max_tokens_) settings["max_tokens"] = *max_tokens_;
    if (!extra_) return settings;
    const json extra = json::parse(*extra_, nullptr, false);
    if (!extra.is_object())
      throw BadInput(R"("extra" must be a JSON object, such as '{"seed": 1}')", "extra");
    if (extra.contains("messages") || extra.contains("stream"))
      throw BadInput(R"("extra" cannot set "messages" or "stream")", "extra");
    settings.merge_patch(extra);
    return settings;
  }

  std::string request(const std::string& system, const std::string& question) const {
    json body = settings_;
    json& messages = body["messages"];
    if (!system.empty()) messages.push_back({{"role", "system"}, {"content", system}});
    messages.push_back({{"role", "user"}, {"content", question}});
    return body.dump();
  }

  template <class Read>
  Result ask(const std::string& system, const Result& if_missing, Read read) {
    std::optional<std::string> question;
    try {
      question = question_.filled();
    } catch (const llm::NotText& error) {
      return charged(Result::final_error(error.what()), {});
    }
    if (!question) return charged(if_missing, {});
    const Reply reply = llm::read_reply(connection_->post(request(system, *question)), key_);
    return charged(reply.kind == Reply::Kind::Text && (reply.tokens || !token_cost_)
                       ? read(reply.text)
                       : failure(reply),
                   reply.tokens.value_or(Reply::Tokens{}));
  }

  Result failure(const Reply& reply) const {
    switch (reply.kind) {
      case Reply::Kind::Text:  // To call it free would defeat a budget.
        return Result::final_error("the server counts no tokens; remove \"token_cost\"");
      case Reply::Kind::Unclear: return unclear(reply.text);
      case Reply::Kind::Busy: return Result::busy(reply.text, reply.pause);
      case Reply::Kind::Refused: return Result::final_error(reply.text);
      case Reply::Kind::Failed: break;
    }
    return Result::error(reply.text);
  }

  /// Without sampling, another attempt would pay for the same reply.
  Result unclear(const std::string& message) const {
    const bool repeats = settings_.value("temperature", json()) == 0;
    return repeats ? Result::final_error(message) : Result::error(message);
  }

  Result charged(Result result, Reply::Tokens tokens) const {
    if (!token_cost_) return result;
    return std::move(result).costing(tokens.prompt * *token_cost_ +
                                     tokens.reply * reply_token_cost_.value_or(*token_cost_));
  }

  std::string source_;
  std::string url_;
  std::string model_;
  std::optional<std::string> key_variable_;
  std::optional<std::string> system_;
  std::optional<int> max_tokens_;
  double temperature_ = 0;
  std::optional<std::string> extra_;
  std::optional<double> token_cost_;
  std::optional<double> reply_token_cost_;

  llm::Question question_;
  llm::Address address_;
  llm::Key key_;
  json settings_;
  std::optional<llm::Connection> connection_;
  std::string feature_;
};

}  // namespace

RIFFLE_PLUGIN(Llm, "llm")

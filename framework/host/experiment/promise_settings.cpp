#include "experiment/promise_settings.hpp"

namespace riffle::host {

PromiseSettings read_promise(Node& section) {
  section.as_table().allow_only({"recall", "confidence", "scope"}, "[promise]");
  PromiseSettings promise;
  const Node* recall = section.find("recall");
  if (recall == nullptr)
    throw InputError(section.where, "[promise] needs a recall, as in recall = 0.9");
  promise.recall = recall->number();
  if (const bool valid = promise.recall > 0 && promise.recall <= 1; !valid)
    recall->refuse("a number above 0 and at most 1");
  if (const Node* confidence = section.find("confidence")) {
    promise.confidence = confidence->number();
    if (const bool valid = promise.confidence > 0 && promise.confidence < 1; !valid)
      confidence->refuse("a number above 0 and below 1");
  }
  if (const Node* scope = section.find("scope")) {
    promise.pooled = scope->text == "pooled";
    if (!promise.pooled && scope->text != "each") scope->refuse(R"("each" or "pooled")");
  }
  section.children.clear();
  section.set("recall", Node::of_real(promise.recall));
  section.set("confidence", Node::of_real(promise.confidence));
  section.set("scope", Node::of_text(promise.pooled ? "pooled" : "each"));
  return promise;
}

}  // namespace riffle::host

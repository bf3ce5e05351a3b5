#include "described_class.hpp"

#include <python/interpreter.hpp>

#include "host_calls.hpp"

namespace riffle::python {
namespace {

/// What the host's `self` points to.
struct Instance {
  std::shared_ptr<Run> context;
  Object hooks;
};

template <class Body>
auto in_python(void* self, Body body) noexcept {
  auto& instance = *static_cast<Instance*>(self);
  return detail::guarded(instance.context->host(), [&] {
    const Scope scope;
    return body(instance.hooks);
  });
}

/// A string literal as a template argument.
template <std::size_t Size>
struct Name {
  constexpr Name(const char (&literal)[Size]) : text(std::to_array(literal)) {}
  std::array<char, Size> text;
};

template <Name Hook>
void notify(void* self) {
  in_python(self, [](const Object& hooks) { hooks.attribute(Hook.text.data())(); });
}

template <Name Hook>
std::int32_t choose(void* self) {
  return in_python(self, [](const Object& hooks) {
    return static_cast<std::int32_t>(hooks.attribute(Hook.text.data())().integer());
  });
}

void outcome_arrives(void* self, const riffle_evaluation* evaluation) {
  in_python(self, [&](const Object& hooks) {
    hooks.attribute("outcome_arrives")(to_python(*evaluation));
  });
}

void answer_arrives(void* self, const riffle_answer* answer) {
  in_python(self, [&](const Object& hooks) {
    hooks.attribute("item_ends")(tuple_of(answer->position, answer->outcome, answer->time));
  });
}

Object argument(const riffle_value& value) {
  if (value.type != RIFFLE_LIST) return to_python(Value(value));
  return to_tuple(std::span(static_cast<const riffle_value*>(value.data), value.length),
                  [](const riffle_value& element) { return Value(element); });
}

template <class Context>
void* create(const riffle_descriptor* descriptor, const riffle_host* host,
             const riffle_value* arguments) {
  return detail::guarded(host, [&]() -> void* {
    const Scope scope;
    const auto context = std::make_shared<Context>(host);
    const Object values = to_tuple(std::span(arguments, descriptor->param_count), argument);
    const Object& description = *static_cast<const Object*>(descriptor->data);
    return new Instance{context, description.attribute("create")(host_calls(context), values)};
  });
}

void destroy(void* self) {
  const std::unique_ptr<Instance> instance(static_cast<Instance*>(self));
  drop(instance->hooks);
}

/// Valid as long as the owner keeps the attribute.
const char* text_of(const Object& owner, const char* name) {
  return owner.attribute(name).text().data();
}

}  // namespace

DescribedClass::DescribedClass(Object description) : description_(std::move(description)) {
  const Object params = description_.attribute("params");
  for (int i = 0; i < params.size(); ++i) add_param(params[i]);
  descriptor_.size = sizeof descriptor_;
  descriptor_.flags = description_.attribute("oracle").truth() ? RIFFLE_ORACLE : 0;
  descriptor_.role = static_cast<std::int32_t>(description_.attribute("role").integer());
  descriptor_.name = text_of(description_, "name");
  descriptor_.summary = text_of(description_, "summary");
  descriptor_.citation = text_of(description_, "citation");
  descriptor_.params = param_list_.data();
  descriptor_.param_count = static_cast<std::int32_t>(param_list_.size());
  descriptor_.create = descriptor_.role == RIFFLE_SHEDDER ? create<Window> : create<Run>;
  descriptor_.destroy = destroy;
  descriptor_.data = &description_;
  choose_hooks();
}

void DescribedClass::add_param(const Object& declared) {
  riffle_param& param = params_.emplace_back();
  param_list_.push_back(&param);
  param.size = sizeof param;
  param.flags = static_cast<std::uint32_t>(declared.attribute("flags").integer());
  param.name = text_of(declared, "name");
  param.help = text_of(declared, "help");
  param.type = static_cast<std::int32_t>(declared.attribute("type").integer());
  param.min = declared.attribute("low").real();
  param.max = declared.attribute("high").real();

  const Object fallback = declared.attribute("default");
  if (PyTuple_Check(fallback.raw())) {
    std::vector<riffle_value>& elements = default_lists_.emplace_back();
    for (int i = 0; i < fallback.size(); ++i) elements.push_back(fallback[i].value().raw());
    param.default_value = {RIFFLE_LIST, 0, 0, elements.data(), std::ssize(elements)};
  } else {
    param.default_value = fallback.value().raw();
  }

  const Object allowed = declared.attribute("choices");
  std::vector<const char*>& choices = choices_.emplace_back();
  for (int i = 0; i < allowed.size(); ++i) choices.push_back(allowed[i].text().data());
  param.choices = choices.data();
  param.choice_count = static_cast<std::int32_t>(choices.size());
}

// A hook that the class does not define stays null, so that it costs no call into Python.
void DescribedClass::choose_hooks() {
  const auto defined = [&]<class Function>(const char* name, Function* hook) {
    return description_.attribute("defines")(name).truth() ? hook : nullptr;
  };
  if (descriptor_.role == RIFFLE_SHEDDER) {
    shedder_hooks_ = {.size = sizeof shedder_hooks_,
                      .check = defined("check", notify<"check">),
                      .start = defined("start", notify<"start">),
                      .window_begins = defined("window_begins", notify<"window_begins">),
                      .next = defined("next", choose<"next">),
                      .item_ends = defined("item_ends", answer_arrives),
                      .window_ends = defined("window_ends", notify<"window_ends">),
                      .finish = defined("finish", notify<"finish">)};
    descriptor_.functions = &shedder_hooks_;
    return;
  }
  strategy_hooks_ = {.size = sizeof strategy_hooks_,
                     .check = defined("check", notify<"check">),
                     .start = defined("start", notify<"start">),
                     .item_begins = defined("item_begins", notify<"item_begins">),
                     .pick = defined("pick", choose<"pick">),
                     .outcome_arrives = defined("outcome_arrives", outcome_arrives),
                     .probe = defined("probe", choose<"probe">),
                     .item_ends = defined("item_ends", notify<"item_ends">),
                     .finish = defined("finish", notify<"finish">)};
  descriptor_.functions = &strategy_hooks_;
}

}  // namespace riffle::python

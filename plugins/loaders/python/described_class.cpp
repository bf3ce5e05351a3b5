#include "described_class.hpp"

#include <python/interpreter.hpp>

#include "host_calls.hpp"

namespace riffle::python {
namespace {

/// What the host's `self` points to.
struct Instance {
  std::shared_ptr<Run> context;
  py::object hooks;
};

/// A string literal as a template argument.
template <std::size_t Size>
struct Name {
  constexpr Name(const char (&literal)[Size]) : text(std::to_array(literal)) {}
  std::array<char, Size> text;
};

py::object for_python(std::int32_t query) { return py::int_(query); }
template <class Record>
py::object for_python(const Record* record) {
  return members_of(*record);
}

/// Any hook of the ABI. `Record` is what some of them get beside `self`.
template <Name Hook, class Result, class... Record>
Result call_hook(void* self, Record... record) {
  const auto& instance = *static_cast<Instance*>(self);
  const auto call = [&] {
    return instance.hooks.attr(Hook.text.data())(for_python(record)...).template cast<Result>();
  };
  return detail::guarded(instance.context->host(), [&] { return with_python(call); });
}

/// A hook that the class does not define stays null, so that it costs no call into Python.
template <Name Hook, class Result, class... Record>
void connect(py::handle description, Result (*&slot)(void*, Record...)) {
  if (py::bool_(description.attr("defines")(Hook.text.data()))) slot = call_hook<Hook>;
}

py::object argument(const riffle_value& value) {
  if (value.type != RIFFLE_LIST) return to_object(Value(value));
  return to_tuple(std::span(static_cast<const riffle_value*>(value.data), value.length), argument);
}

template <class Context>
void* create(const riffle_descriptor* descriptor, const riffle_host* host,
             const riffle_value* arguments) {
  const auto make = [&]() -> void* {
    const auto context = std::make_shared<Context>(host);
    const py::tuple values = to_tuple(std::span(arguments, descriptor->param_count), argument);
    const auto& description = *static_cast<const py::object*>(descriptor->data);
    return new Instance{context, description.attr("create")(host_calls(context), values)};
  };
  return detail::guarded(host, [&] { return with_python(make); });
}

void destroy(void* self) {
  const std::unique_ptr<Instance> instance(static_cast<Instance*>(self));
  drop(instance->hooks);
}

}  // namespace

DescribedClass::DescribedClass(py::handle description)
    : description_(description.cast<py::object>()) {
  for (const py::handle param : description.attr("params")) add_param(param);
  descriptor_.size = sizeof descriptor_;
  descriptor_.flags = description.attr("flags").cast<std::uint32_t>();
  descriptor_.role = description.attr("role").cast<std::int32_t>();
  descriptor_.name = text_of(description.attr("name")).data();
  descriptor_.summary = text_of(description.attr("summary")).data();
  descriptor_.citation = text_of(description.attr("citation")).data();
  descriptor_.params = param_list_.data();
  descriptor_.param_count = static_cast<std::int32_t>(param_list_.size());
  descriptor_.create = descriptor_.role == RIFFLE_SHEDDER ? create<Window> : create<Run>;
  descriptor_.destroy = destroy;
  descriptor_.data = &description_;
  choose_hooks();
}

void DescribedClass::add_param(py::handle declared) {
  riffle_param& param = params_.emplace_back();
  param_list_.push_back(&param);
  param.size = sizeof param;
  param.flags = declared.attr("flags").cast<std::uint32_t>();
  param.name = text_of(declared.attr("name")).data();
  param.help = text_of(declared.attr("help")).data();
  param.type = declared.attr("type").cast<std::int32_t>();
  param.min = py::float_(declared.attr("low"));
  param.max = py::float_(declared.attr("high"));

  const py::object fallback = declared.attr("default");
  if (py::isinstance<py::tuple>(fallback)) {
    std::vector<riffle_value>& elements = default_lists_.emplace_back();
    for (const py::handle element : fallback) elements.push_back(value_of(element).raw());
    param.default_value = {RIFFLE_LIST, 0, 0, elements.data(), std::ssize(elements)};
  } else {
    param.default_value = value_of(fallback).raw();
  }

  std::vector<const char*>& choices = choices_.emplace_back();
  for (const py::handle one : declared.attr("choices")) choices.push_back(text_of(one).data());
  param.choices = choices.data();
  param.choice_count = static_cast<std::int32_t>(choices.size());
}

void DescribedClass::choose_hooks() {
  const auto connect_shared = [&](auto& hooks) {
    hooks.size = sizeof hooks;
    descriptor_.functions = &hooks;
    connect<"check">(description_, hooks.check);
    connect<"start">(description_, hooks.start);
    connect<"item_ends">(description_, hooks.item_ends);
    connect<"finish">(description_, hooks.finish);
  };
  if (descriptor_.role == RIFFLE_SHEDDER) {
    connect_shared(shedder_hooks_);
    connect<"window_begins">(description_, shedder_hooks_.window_begins);
    connect<"next">(description_, shedder_hooks_.next);
    connect<"window_ends">(description_, shedder_hooks_.window_ends);
  } else {
    connect_shared(strategy_hooks_);
    connect<"item_begins">(description_, strategy_hooks_.item_begins);
    connect<"item_resumes">(description_, strategy_hooks_.item_resumes);
    connect<"pick">(description_, strategy_hooks_.pick);
    connect<"outcome_arrives">(description_, strategy_hooks_.outcome_arrives);
    connect<"probe">(description_, strategy_hooks_.probe);
    connect<"chance">(description_, strategy_hooks_.chance);
  }
}

}  // namespace riffle::python

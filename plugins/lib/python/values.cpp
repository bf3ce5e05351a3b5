#include "python/values.hpp"

namespace riffle::python {
namespace {

py::object helper(const char* name) {
  return py::module_::import("riffle.embedded.user_code").attr(name);
}

py::object exact_helper(const char* name) {
  static const py::handle module = py::module_::import("riffle.embedded.exact").release();
  return module.attr(name);
}

py::object exact_object(ExactValue exact);

py::list elements_of(ExactValue exact) {
  py::list elements;
  exact.for_each([&](ExactValue element) { elements.append(exact_object(element)); });
  return elements;
}

py::list pairs_of(ExactValue exact) {
  const py::list elements = elements_of(exact);
  py::list pairs;
  for (std::size_t i = 0; i + 1 < elements.size(); i += 2)
    pairs.append(py::make_tuple(elements[i], elements[i + 1]));
  return pairs;
}

/// As pyarrow's as_py() gives it.
py::object exact_object(ExactValue exact) {
  using enum ExactValue::Kind;
  switch (exact.kind()) {
    case None: return py::none();
    case Bool: return py::bool_(exact.integer() != 0);
    case Integer: return py::int_(exact.integer());
    case Real: return py::float_(exact.real());
    case Text: return to_str(exact.text());
    case Bytes: return py::bytes(exact.text());
    case List: return elements_of(exact);
    case Map: return pairs_of(exact);
    case Struct: return py::dict(pairs_of(exact));
    default: return exact_helper("unpack")(py::bytes(exact.packed()));
  }
}

}  // namespace

py::str to_str(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

py::object to_object(const Value& value) {
  switch (value.type()) {
    case Value::Type::Missing: return py::none();
    case Value::Type::Bool: return py::bool_(value.integer() != 0);
    case Value::Type::Integer: return py::int_(value.integer());
    case Value::Type::Real: return py::float_(value.raw().real);
    case Value::Type::Text: return to_str(value.text());
    case Value::Type::Time: return helper("moment_at")(value.raw().real);
    case Value::Type::Bytes: break;
  }
  return py::bytes(value.text());
}

py::object to_cell(const Value& value, ExactValue exact) {
  using enum ExactValue::Kind;
  if (exact.kind() == None || exact.kind() == OnlyText) return to_object(value);
  if (exact.kind() == Written) {
    if (value.missing()) return py::none();
    const py::object plain = to_object(value);
    return py::make_tuple(exact_helper("Written").attr("of")(to_str(exact.text()), plain), plain);
  }
  try {
    // As seconds in a double, the last moment of 9999 is past Python's years.
    if (value.type() == Value::Type::Time) return exact_object(exact);
    return py::make_tuple(exact_object(exact), to_object(value));
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_OverflowError)) throw;
    return to_object(value);  // a time that Python cannot hold
  }
}

// Texts and integers go through the C API, whose exceptions say what is wrong with a user's value.
std::string_view text_of(py::handle object) {
  Py_ssize_t length = 0;
  const char* data = PyUnicode_AsUTF8AndSize(object.ptr(), &length);
  if (data == nullptr) throw py::error_already_set();
  return {data, static_cast<std::size_t>(length)};
}

Value value_of(py::handle object) {
  if (object.is_none()) return {};
  if (py::isinstance<py::bool_>(object)) return Value::of_bool(object.cast<bool>());
  if (py::isinstance<py::float_>(object)) return Value::of_real(object.cast<double>());
  if (py::isinstance<py::str>(object)) return Value::of_text(text_of(object));
  if (py::isinstance<py::bytes>(object)) return Value::of_bytes(object.cast<py::bytes>());
  if (!py::isinstance<py::int_>(object)) {
    return Value::of_time(helper("seconds_of")(object).cast<double>());
  }
  const std::int64_t integer = PyLong_AsLongLong(object.ptr());
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  return Value::of_integer(integer);
}

void put_json(py::handle object, ExactBuilder& exact) {
  using enum ExactValue::Kind;
  const auto put_element = [&](py::handle one) {
    exact.put_element([&] { put_json(one, exact); });
  };
  if (py::isinstance<py::str>(object)) {
    exact.put(Text, text_of(object));
  } else if (py::isinstance<py::float_>(object)) {
    exact.put_real(object.cast<double>());
  } else if (py::isinstance<py::bool_>(object)) {
    exact.put_bool(object.cast<bool>());
  } else if (py::isinstance<py::int_>(object)) {
    int overflow = 0;
    const std::int64_t integer = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
    if (overflow == 0) return exact.put_integer(integer);
    exact.put(WideInteger, text_of(py::str(object)));
  } else if (py::isinstance<py::list>(object)) {
    exact.put(List);
    for (const py::handle element : object) put_element(element);
  } else if (py::isinstance<py::dict>(object)) {
    exact.put(Struct);
    for (const auto& [name, element] : object.cast<py::dict>()) {
      put_element(name);
      put_element(element);
    }
  }
}

}  // namespace riffle::python

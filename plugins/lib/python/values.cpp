#include "python/values.hpp"

namespace riffle::python {
namespace {

py::object helper(const char* name) {
  return py::module_::import("riffle.embedded.user_code").attr(name);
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

}  // namespace riffle::python

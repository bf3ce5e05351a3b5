#include "python/object.hpp"

#include <riffle/context.hpp>
#include <stdexcept>
#include <string>

namespace riffle::python {
namespace {

/// Of riffle.embedded.user_code, which the interpreter imports as it starts.
Object helper(const char* name) {
  return Object::take(PyImport_ImportModule("riffle.embedded.user_code")).attribute(name);
}

}  // namespace

void throw_pending() {
  PyObject* type = nullptr;
  PyObject* raw = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &raw, &traceback);
  PyErr_NormalizeException(&type, &raw, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(raw, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  if (raw == nullptr) throw std::runtime_error("Python failed without an exception");
  const Object error = Object::take(raw);

  // Through the bare API, since a failure here must not come back here.
  PyObject* helpers = PyDict_GetItemString(PyImport_GetModuleDict(), "riffle.embedded.user_code");
  PyObject* explained =
      helpers == nullptr ? nullptr : PyObject_CallMethod(helpers, "explain", "O", raw);
  if (explained == nullptr) {
    PyErr_Clear();
    PyErr_Display(nullptr, raw, nullptr);
    throw std::runtime_error("Python raised the exception above");
  }
  const Object fault = Object::take(explained);
  const std::string message(fault[0].text());
  if (fault[1].is_none()) throw std::runtime_error(message);
  throw BadInput(message, std::string(fault[1].text()));
}

std::string_view Object::text() const {
  Py_ssize_t length = 0;
  const char* data = PyUnicode_AsUTF8AndSize(raw_, &length);
  if (data == nullptr) throw_pending();
  return {data, static_cast<std::size_t>(length)};
}

Value Object::value() const {
  if (is_none()) return {};
  if (PyBool_Check(raw_)) return Value::of_bool(truth());
  if (PyLong_Check(raw_)) return Value::of_integer(integer());
  if (PyFloat_Check(raw_)) return Value::of_real(real());
  if (PyUnicode_Check(raw_)) return Value::of_text(text());
  if (PyBytes_Check(raw_)) {
    return Value::of_bytes({PyBytes_AsString(raw_), static_cast<std::size_t>(size())});
  }
  return Value::of_time(helper("seconds_of")(*this).real());
}

Object to_python(std::string_view text) {
  return Object::take(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

Object to_python(const Value& value) {
  switch (value.type()) {
    case Value::Type::Missing: return Object::borrow(Py_None);
    case Value::Type::Bool: return to_python(value.integer() != 0);
    case Value::Type::Integer: return to_python(value.integer());
    case Value::Type::Real: return to_python(value.raw().real);
    case Value::Type::Text: return to_python(value.text());
    case Value::Type::Time: return helper("moment_at")(value.raw().real);
    case Value::Type::Bytes: break;
  }
  return Object::take(PyBytes_FromStringAndSize(value.text().data(), std::ssize(value.text())));
}

}  // namespace riffle::python

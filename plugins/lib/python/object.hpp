// Python objects, and Riffle's values as Python's. All of it needs a Scope (interpreter.hpp).
#pragma once

#include <Python.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <ranges>
#include <riffle/value.hpp>
#include <string_view>
#include <utility>

namespace riffle::python {

/// Throws Python's pending exception: a BadInput as one, any other with its traceback.
[[noreturn]] void throw_pending();

/// A counted reference.
class Object {
 public:
  Object() = default;
  Object(const Object& other) : raw_(Py_XNewRef(other.raw_)) {}
  Object(Object&& other) noexcept : raw_(other.release()) {}
  Object& operator=(Object other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Object() { Py_XDECREF(raw_); }

  /// Takes the new reference that a function of the C API returned, or throws its exception.
  static Object take(PyObject* result) {
    if (result == nullptr) throw_pending();
    Object object;
    object.raw_ = result;
    return object;
  }
  static Object borrow(PyObject* raw) { return take(Py_XNewRef(raw)); }

  PyObject* raw() const { return raw_; }
  PyObject* release() { return std::exchange(raw_, nullptr); }
  explicit operator bool() const { return raw_ != nullptr; }
  bool is_none() const { return raw_ == Py_None; }

  Object attribute(const char* name) const { return take(PyObject_GetAttrString(raw_, name)); }
  Object operator[](Py_ssize_t index) const { return take(PySequence_GetItem(raw_, index)); }
  Py_ssize_t size() const { return checked(PyObject_Length(raw_)); }
  template <class... Arguments>
  Object operator()(const Arguments&... arguments) const;

  bool truth() const { return checked(PyObject_IsTrue(raw_)) != 0; }
  std::int64_t integer() const { return checked(PyLong_AsLongLong(raw_)); }
  double real() const { return checked(PyFloat_AsDouble(raw_)); }
  /// NUL-terminated, and valid as long as the object.
  std::string_view text() const;
  /// Of None, a bool, int, float, str, bytes or datetime. Valid as long as the object.
  Value value() const;

 private:
  template <class Number>
  static Number checked(Number number) {
    if (number == -1 && PyErr_Occurred() != nullptr) throw_pending();
    return number;
  }

  PyObject* raw_ = nullptr;
};

inline Object to_python(const Object& object) { return object; }
inline Object to_python(double number) { return Object::take(PyFloat_FromDouble(number)); }
template <std::integral Integer>
Object to_python(Integer number) {
  if constexpr (std::is_same_v<Integer, bool>) return Object::borrow(number ? Py_True : Py_False);
  if constexpr (std::is_signed_v<Integer>) return Object::take(PyLong_FromLongLong(number));
  return Object::take(PyLong_FromUnsignedLongLong(number));
}
Object to_python(std::string_view text);
Object to_python(const Value& value);

/// A tuple of what `convert` makes of each element.
template <std::ranges::sized_range Range, class Convert = std::identity>
Object to_tuple(const Range& range, Convert convert = {}) {
  Object tuple = Object::take(PyTuple_New(std::ranges::ssize(range)));
  Py_ssize_t index = 0;
  for (const auto& element : range) {
    PyTuple_SetItem(tuple.raw(), index++, to_python(convert(element)).release());
  }
  return tuple;
}

template <class... Elements>
Object tuple_of(const Elements&... elements) {
  return to_tuple(std::array<Object, sizeof...(Elements)>{to_python(elements)...});
}

template <class... Arguments>
Object Object::operator()(const Arguments&... arguments) const {
  return take(PyObject_CallObject(raw_, tuple_of(arguments...).raw()));
}

}  // namespace riffle::python

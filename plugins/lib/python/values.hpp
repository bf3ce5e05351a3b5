// Riffle's values as Python's, and back. All of it needs a Scope (interpreter.hpp).
#pragma once

#include <pybind11/pybind11.h>

#include <functional>
#include <ranges>
#include <riffle/exact_value.hpp>
#include <string_view>

namespace riffle::python {

namespace py = pybind11;

/// Bytes that are not UTF-8 become lone surrogates, where pybind11's own conversion would throw.
py::str to_str(std::string_view text);
py::object to_object(const Value& value);
/// The same, or if the exact form says more, a tuple of that form's object and the value's.
py::object to_cell(const Value& value, ExactValue exact);

/// NUL-terminated, and valid as long as the object.
std::string_view text_of(py::handle object);
/// Of None, a bool, int, float, str, bytes or datetime. Valid as long as the object.
Value value_of(py::handle object);
/// The exact form of what json.loads gave.
void put_json(py::handle object, ExactBuilder& exact);

/// A tuple of what `convert` makes of each element.
template <std::ranges::sized_range Range, class Convert = std::identity>
py::tuple to_tuple(const Range& range, Convert convert = {}) {
  py::tuple tuple(std::ranges::size(range));
  std::size_t index = 0;
  for (const auto& element : range) tuple[index++] = convert(element);
  return tuple;
}

}  // namespace riffle::python

// The process's one Python interpreter, which every plugin that links this shares.
#pragma once

#include <cstdio>
#include <streambuf>

#include "python/values.hpp"

namespace riffle::python {

/// While it lives, this thread may use Python, and whatever is printed goes to standard error:
/// standard output may be carrying the answers. The first one starts the interpreter, which lasts
/// until the program ends, since NumPy and others cannot be imported twice.
class Scope {
 public:
  Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  PyGILState_STATE lock_;
  std::FILE* c_output_;
  std::streambuf* cpp_output_;
};

/// Throws a BadInput of Python's as one, and any other exception with its traceback.
[[noreturn]] void throw_explained(const py::error_already_set& error);

/// Runs `body` in a Scope. This is the way into Python: none of its exceptions gets out as it is.
template <class Body>
auto with_python(Body body) {
  const Scope scope;
  try {
    return body();
  } catch (const py::error_already_set& error) {
    throw_explained(error);
  }
}

/// A module, with the packages of the user's chosen environment within reach.
py::module_ import(const char* name);

/// Drops references from outside a Scope, as a plugin's destructor must.
template <class... Objects>
void drop(Objects&... objects) noexcept {
  if (!(static_cast<bool>(objects) || ...)) return;
  const Scope scope;
  ((objects = py::object()), ...);
}

}  // namespace riffle::python

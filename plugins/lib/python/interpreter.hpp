// The process's one Python interpreter, which every plugin that links this shares.
#pragma once

#include <cstdint>

#include "python/values.hpp"

namespace riffle::python {

enum class Thread : std::uint8_t {
  Host,
  /// One that the host made for a filter's calls, and may abandon. It keeps its state in Python
  /// until it ends. Call Output::divert_other_threads first.
  Call
};

/// While it lives, this thread may use Python, and whatever is printed goes to standard error:
/// standard output may be carrying the answers. The first one starts the interpreter, which lasts
/// until the program ends, since NumPy and others cannot be imported twice.
class Scope {
 public:
  explicit Scope(Thread thread = Thread::Host);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  Thread thread_;
  PyGILState_STATE lock_;
};

/// Throws a BadInput of Python's as one, and any other exception with its traceback.
[[noreturn]] void throw_explained(const py::error_already_set& error);

/// `function(argument)`, for a thread that may have been abandoned and so outlive Python.
py::object call_from_any_thread(const py::object& function, const py::object& argument);

/// Runs `body` in a Scope. This is the way into Python: none of its exceptions gets out as it is.
template <class Body>
auto with_python(Body body, Thread thread = Thread::Host) {
  const Scope scope(thread);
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
// NOLINTNEXTLINE(bugprone-exception-escape): only the first Scope can throw.
void drop(Objects&... objects) noexcept {
  if (!(static_cast<bool>(objects) || ...)) return;
  const Scope scope;
  ((objects = py::object()), ...);
}

}  // namespace riffle::python

// The SDK's Run and Window as Python functions. The classes that authors see, in
// riffle/plugin/_run.py and _window.py, are built on them.
#pragma once

#include <memory>
#include <python/values.hpp>
#include <riffle/shedder.hpp>

namespace riffle::python {

/// A namespace of functions. They raise an exception once the context is gone.
py::object host_calls(const std::shared_ptr<Run>& run);
py::object host_calls(const std::shared_ptr<Window>& window);

/// The ABI's records as plain tuples, which riffle/plugin/_records.py names.
py::tuple members_of(const riffle_evaluation& evaluation);
py::tuple members_of(const riffle_signal& signal);
py::tuple members_of(const riffle_answer& answer);

}  // namespace riffle::python

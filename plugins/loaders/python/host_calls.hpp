// The SDK's Run and Window as Python functions. The classes that authors see, in
// riffle/plugin/_run.py and _window.py, are built on them.
#pragma once

#include <memory>
#include <python/object.hpp>
#include <riffle/shedder.hpp>

namespace riffle::python {

/// A namespace of functions. They raise an exception once the context is gone.
Object host_calls(const std::shared_ptr<Run>& run);
Object host_calls(const std::shared_ptr<Window>& window);

Object to_python(const riffle_evaluation& evaluation);

}  // namespace riffle::python

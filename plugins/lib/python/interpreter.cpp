#include "python/interpreter.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pybind11/eval.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <iostream>
#include <riffle/context.hpp>
#include <stdexcept>
#include <string>

namespace riffle::python {
namespace {

namespace fs = std::filesystem;

const char* library_with(const void* symbol) {
  Dl_info found{};
  dladdr(symbol, &found);
  return found.dli_fname;
}

/// The nearest folder above a library that holds `landmark`. No path is compiled in, so both
/// Riffle and its Python may be moved.
fs::path folder_above(const fs::path& library, const fs::path& landmark) {
  for (fs::path folder = fs::canonical(library); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (fs::exists(folder / landmark)) return folder;
  }
  throw std::runtime_error("no folder above " + library.string() + " holds " + landmark.string() +
                           "; install Riffle and its Python again");
}

void check(const PyStatus& status) {
  if (PyStatus_Exception(status) == 0) return;
  throw std::runtime_error(std::string("Python cannot start: ") +
                           (status.err_msg != nullptr ? status.err_msg : "it gave no reason"));
}

/// Of the plugins that link this, the one that started the interpreter ends it.
bool started_here = false;

/// Python takes over Ctrl-C, which is the host's, when `_signal` is first imported. So does
/// asyncio.run, if Python believes that it has its own handler. The handler that it is told of here
/// runs only if a user's code sets and "restores" it, and then asks the host to stop.
void leave_interrupts_to_host() {
  struct sigaction interrupt{};
  sigaction(SIGINT, nullptr, &interrupt);
  py::exec("import _signal as s; s.signal(s.SIGINT, lambda *_: s.raise_signal(s.SIGTERM))",
           py::dict());
  sigaction(SIGINT, &interrupt, nullptr);
}

/// boot.py does the work of `site`. Libraries copy sys.flags to the interpreters that they start,
/// where -S would hide every package.
void clear_no_site_flag() {
  py::module_::import("site");  // which would otherwise do that work as it is imported
  const py::object flags = py::module_::import("sys").attr("flags");
  const auto place = flags.attr("__match_args__").attr("index")("no_site").cast<Py_ssize_t>();
  PyStructSequence_SetItem(flags.ptr(), place, PyLong_FromLong(0));
}

void initialise() {
  const char* libpython = library_with(&Py_Version);
  // The host loads plugins locally, but extension modules look for Python's symbols globally.
  dlopen(libpython, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  const std::string name =
      "python" + std::to_string(PY_MAJOR_VERSION) + "." + std::to_string(PY_MINOR_VERSION);
  const fs::path home = folder_above(libpython, fs::path("lib") / name / "os.py");

  PyPreConfig early;
  PyPreConfig_InitPythonConfig(&early);
  early.configure_locale = 0;
  early.utf8_mode = 1;
  check(Py_PreInitialize(&early));

  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  config.install_signal_handlers = 0;
  config.configure_c_stdio = 0;
  config.site_import = 0;    // boot.py chooses the packages
  config.use_hash_seed = 1;  // so that sets iterate alike in every run
  config.hash_seed = 0;
  check(PyConfig_SetBytesString(&config, &config.home, home.c_str()));
  check(PyConfig_SetBytesString(&config, &config.executable, (home / "bin" / name).c_str()));
  const PyStatus status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  check(status);

  leave_interrupts_to_host();
  clear_no_site_flag();
  started_here = true;
  PyEval_SaveThread();
}

PyGILState_STATE take_lock() {
  if (Py_IsInitialized() == 0) initialise();
  return PyGILState_Ensure();
}

int real_output() {
  static const int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  return descriptor;
}

/// As a script ends: waits for threads, ends pools, calls atexit handlers and closes files.
void finalise() {
  static constexpr const char* kAwaiting = "riffle.embedded.awaiting";
  if (!std::exchange(started_here, false)) return;
  dup2(STDERR_FILENO, STDOUT_FILENO);
  PyGILState_Ensure();
  try {
    const py::dict modules = py::module_::import("sys").attr("modules");
    if (modules.contains(kAwaiting)) modules[kAwaiting].attr("close")();
  } catch (py::error_already_set& error) {
    error.discard_as_unraisable(kAwaiting);
  }
  Py_FinalizeEx();
}

}  // namespace

// Native code prints through C's stream or C++'s, and child processes through the descriptor.
Scope::Scope()
    : lock_(take_lock()),
      c_output_(std::exchange(stdout, stderr)),
      cpp_output_(std::cout.rdbuf(std::cerr.rdbuf())) {
  if (real_output() >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
}

Scope::~Scope() {
  if (real_output() >= 0) dup2(real_output(), STDOUT_FILENO);
  std::cout.rdbuf(cpp_output_);
  stdout = c_output_;
  PyGILState_Release(lock_);
}

void throw_explained(const py::error_already_set& error) {
  if (error.trace()) PyException_SetTraceback(error.value().ptr(), error.trace().ptr());
  py::tuple fault;
  try {
    const py::dict modules = py::module_::import("sys").attr("modules");
    fault = modules["riffle.embedded.user_code"].attr("explain")(error.value());
  } catch (const py::error_already_set&) {  // as when boot.py fails before it has imported that
    PyErr_Display(nullptr, error.value().ptr(), nullptr);
    throw std::runtime_error("Python raised the exception above");
  }
  const std::string message(text_of(fault[0]));
  if (fault[1].is_none()) throw std::runtime_error(message);
  throw BadInput(message, std::string(text_of(fault[1])));
}

py::module_ import(const char* name) {
  static constexpr const char* kBoot = "python/riffle/embedded/boot.py";
  static bool booted = false;
  if (!booted) {
    const fs::path script = folder_above(library_with(&booted), kBoot) / kBoot;
    py::module_::import("runpy").attr("run_path")(to_str(script.string()));
    booted = true;
  }
  return py::module_::import(name);
}

}  // namespace riffle::python

// Not a C atexit handler: by then, extension modules would have destroyed their static objects.
extern "C" RIFFLE_EXPORT void riffle_plugin_exit() { riffle::python::finalise(); }

#include "python/interpreter.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <pybind11/eval.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <riffle/context.hpp>
#include <stdexcept>
#include <string>
#include <thread>

#include "python/output.hpp"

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

/// Python started the host, and not the other way round.
enum class Hosting : std::uint8_t { Unknown, None, Command, Guest };
Hosting hosting = Hosting::Unknown;
constexpr const char* kHosted = "riffle.embedded.hosted";

void find_hosting() {
  const py::dict modules = py::module_::import("sys").attr("modules");
  if (!modules.contains(kHosted)) {
    hosting = Hosting::None;
  } else {
    hosting = modules[kHosted].attr("is_command").cast<bool>() ? Hosting::Command : Hosting::Guest;
  }
}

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

/// What threads of the kind Call are doing, shared by the plugins that link this.
struct Calls {
  std::atomic<int> open = 0;
  std::atomic<bool> are_over = false;
};
Calls* calls = nullptr;

/// Before 3.14, a Python that is ending unwinds any thread that asks for its lock, which would
/// abort the process. Such a thread stops here instead, as it does in later versions.
template <class Body>
auto parked_if_python_ends(Body body) {
  try {
    return body();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

/// Without it, threading.local would forget everything between two calls.
class KeptThreadState {
 public:
  KeptThreadState() : lock_(PyGILState_Ensure()), state_(PyEval_SaveThread()) {}
  KeptThreadState(const KeptThreadState&) = delete;
  KeptThreadState& operator=(const KeptThreadState&) = delete;
  ~KeptThreadState() {
    parked_if_python_ends([&] { PyEval_RestoreThread(state_); });
    PyGILState_Release(lock_);
  }

 private:
  PyGILState_STATE lock_;
  PyThreadState* state_;
};

PyGILState_STATE take_lock(Thread thread) {
  if (thread == Thread::Call) {
    ++calls->open;
    while (calls->are_over) pause();
    static thread_local const KeptThreadState kept;
  } else if (Py_IsInitialized() == 0) {
    initialise();
  } else if (Py_Version >> 16 != PY_VERSION_HEX >> 16) {
    throw BadInput("this Riffle was built for Python " PY_VERSION
                   "; use that version, or pip install riffle-engine");
  }
  return parked_if_python_ends(PyGILState_Ensure);
}

/// A call that was cancelled at its timeout needs a moment to return.
bool calls_return() {
  using namespace std::chrono_literals;
  calls->are_over = true;
  const auto limit = std::chrono::steady_clock::now() + 250ms;
  while (calls->open > 0 && std::chrono::steady_clock::now() < limit)
    std::this_thread::sleep_for(1ms);
  return calls->open == 0;
}

bool event_loop_closes() {
  static constexpr const char* kAwaiting = "riffle.embedded.awaiting";
  try {
    const py::dict modules = py::module_::import("sys").attr("modules");
    return !modules.contains(kAwaiting) || modules[kAwaiting].attr("close")().cast<bool>();
  } catch (py::error_already_set& error) {
    error.discard_as_unraisable(kAwaiting);
    return true;
  }
}

/// Neither Python nor its libraries' static objects can be destroyed under a call that is at work.
void leave_without_cleaning_up() {
  std::fputs("riffle: a Python call is still at work, so Python is not shut down\n", stderr);
  const auto leave = [](int status, void* /*unused*/) {
    std::fflush(stdout);
    _exit(status);
  };
  on_exit(leave, nullptr);  // the last to be registered runs first
}

/// As a script ends: waits for threads, ends pools, calls atexit handlers and closes files.
void finalise() {
  if (hosting == Hosting::Command && !calls_return()) {
    const py::gil_scoped_acquire lock;
    py::module_::import(kHosted).attr("has_open_calls") = true;
  }
  if (!std::exchange(started_here, false)) return;
  dup2(STDERR_FILENO, STDOUT_FILENO);
  if (!calls_return()) return leave_without_cleaning_up();
  PyGILState_Ensure();
  Output::shared().divert();
  if (!event_loop_closes()) return leave_without_cleaning_up();
  Py_FinalizeEx();
}

}  // namespace

Scope::Scope(Thread thread) : thread_(thread), lock_(take_lock(thread)) {
  if (calls == nullptr) calls = &py::get_or_create_shared_data<Calls>("riffle.calls");
  if (hosting == Hosting::Unknown) {
    find_hosting();
    if (hosting == Hosting::Guest) Output::shared().leave_alone();
  }
  if (thread_ == Thread::Host) Output::shared().divert();
}

Scope::~Scope() {
  if (thread_ == Thread::Host) Output::shared().restore();
  PyGILState_Release(lock_);
  if (thread_ == Thread::Call) --calls->open;
}

py::object call_from_any_thread(const py::object& function, const py::object& argument) {
  PyObject* result =
      parked_if_python_ends([&] { return PyObject_CallOneArg(function.ptr(), argument.ptr()); });
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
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
  if (!booted && hosting == Hosting::None) {
    const fs::path script = folder_above(library_with(&booted), kBoot) / kBoot;
    py::module_::import("runpy").attr("run_path")(to_str(script.string()));
    booted = true;
  }
  return py::module_::import(name);
}

}  // namespace riffle::python

// Not a C atexit handler: by then, extension modules would have destroyed their static objects.
extern "C" RIFFLE_EXPORT void riffle_plugin_exit() { riffle::python::finalise(); }

// In the wheel, NAME.so is this, and passes on to the NAME.so.python3.N that fits the process.
#include <dlfcn.h>

#include <cstdio>
#include <riffle/plugin.hpp>
#include <string>

namespace {

void* open_fitting() {
  const auto* version = static_cast<const unsigned long*>(dlsym(RTLD_DEFAULT, "Py_Version"));
  Dl_info own{};
  if (version == nullptr || dladdr(reinterpret_cast<void*>(&open_fitting), &own) == 0)
    return nullptr;
  const std::string path = own.dli_fname + (".python3." + std::to_string(*version >> 16 & 0xff));
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) std::fprintf(stderr, "riffle: %s\n", dlerror());
  return library;
}

template <class Result>
Result pass_on(const char* function) {
  static void* const library = open_fitting();
  if (library == nullptr) return Result();
  return reinterpret_cast<Result (*)()>(dlsym(library, function))();
}

}  // namespace

extern "C" RIFFLE_EXPORT const riffle_library* riffle_plugin_entry() {
  return pass_on<const riffle_library*>("riffle_plugin_entry");
}
extern "C" RIFFLE_EXPORT void riffle_plugin_exit() { pass_on<void>("riffle_plugin_exit"); }

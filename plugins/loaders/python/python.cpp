// The bridge to orderers, monitors, updaters, shedders and gates written in Python. It claims the
// suffix .py, and describes such a file's classes to the host as if they came from a library.
#include <python/interpreter.hpp>
#include <riffle/plugin.hpp>

#include "described_class.hpp"

namespace {

using namespace riffle;
using namespace riffle::python;

struct LoadedFile {
  std::deque<DescribedClass> classes;
  std::vector<const riffle_descriptor*> descriptors;
  riffle_library library{};
};

const riffle_library* describe_file(const riffle_host* host, const char* path) {
  const py::object found = import("riffle.embedded.bridge").attr("load")(to_str(path));
  for (const py::handle source : found.attr("sources")) {
    host->reads_file(host->context, text_of(source).data());
  }
  auto owned = std::make_unique<LoadedFile>();
  LoadedFile& file = *owned;
  found.attr("keep")(
      py::capsule(owned.release(), [](void* own) { delete static_cast<LoadedFile*>(own); }));
  for (const py::handle plugin : found.attr("plugins")) {
    file.descriptors.push_back(file.classes.emplace_back(plugin).descriptor());
  }
  file.library = {RIFFLE_ABI_VERSION, sizeof file.library, file.descriptors.data(),
                  static_cast<std::int32_t>(file.descriptors.size())};
  return &file.library;
}

const riffle_library* load(const riffle_host* host, const char* path) {
  return detail::guarded(host,
                         [&] { return with_python([&] { return describe_file(host, path); }); });
}

std::shared_ptr<detail::Description> describe_loader() {
  static constexpr riffle_loader_functions kFunctions{sizeof kFunctions, ".py", load};
  auto description = std::make_shared<detail::Description>();
  description->name = "python";
  description->declaration.summary = "Loads plugins written in Python";
  description->publish();
  description->raw.role = RIFFLE_LOADER;
  description->raw.functions = &kFunctions;
  return description;
}

}  // namespace

RIFFLE_PLUGINS(describe_loader())

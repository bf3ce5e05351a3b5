#include "plugin/library.hpp"

#include <dlfcn.h>

#include <boost/dll/shared_library.hpp>
#include <mutex>
#include <ranges>

#include "support/errors.hpp"
#include "support/sha256.hpp"

namespace riffle::host {
namespace {

std::mutex exit_hooks_mutex;
std::vector<void (*)()> exit_hooks;

/// The first hook that the role requires and the plugin lacks.
const char* missing_hook(const riffle_descriptor& plugin) {
  if (plugin.create == nullptr) return "create";
  if (plugin.destroy == nullptr) return "destroy";
  if (plugin.functions == nullptr) return "functions";
  if (plugin.role == RIFFLE_WORKLOAD) {
    const auto hooks = widened<riffle_workload_functions>(plugin.functions);
    if (hooks.open == nullptr) return "open";
    return hooks.next == nullptr ? "next" : nullptr;
  }
  if (plugin.role == RIFFLE_FILTER) {
    const auto hooks = widened<riffle_filter_functions>(plugin.functions);
    return hooks.evaluate == nullptr ? "evaluate" : nullptr;
  }
  if (plugin.role == RIFFLE_SHEDDER) {
    return widened<riffle_shedder_functions>(plugin.functions).next == nullptr ? "next" : nullptr;
  }
  const auto hooks = widened<riffle_strategy_functions>(plugin.functions);
  if (plugin.role == RIFFLE_ORDERER) return hooks.pick == nullptr ? "pick" : nullptr;
  if (plugin.role == RIFFLE_GATE) return hooks.chance == nullptr ? "chance" : nullptr;
  return hooks.item_ends == nullptr ? "item_ends" : nullptr;
}

/// Whether it has a hook or flag that this host would pass over.
bool needs_newer_host(const riffle_descriptor& plugin) {
  std::size_t known = sizeof(riffle_strategy_functions);
  if (plugin.role == RIFFLE_WORKLOAD) known = sizeof(riffle_workload_functions);
  if (plugin.role == RIFFLE_FILTER) known = sizeof(riffle_filter_functions);
  if (plugin.role == RIFFLE_SHEDDER) known = sizeof(riffle_shedder_functions);
  const std::span table(static_cast<const char*>(plugin.functions),
                        *static_cast<const std::uint32_t*>(plugin.functions));
  return plugin.flags >= 2 * RIFFLE_IGNORES_OPEN_EDGES ||
         std::ranges::any_of(table.subspan(std::min(known, table.size())),
                             [](char byte) { return byte != 0; }) ||
         std::ranges::any_of(
             std::span(plugin.params, plugin.param_count),
             [](const riffle_param* param) { return param->flags >= 2 * RIFFLE_PARAM_DURATION; });
}

Loader read_loader(const riffle_descriptor& descriptor, const std::filesystem::path& path) {
  Loader loader{{}, path};
  if (descriptor.functions != nullptr)
    loader.functions = widened<riffle_loader_functions>(descriptor.functions);
  if (loader.functions.suffix == nullptr || loader.functions.load == nullptr) {
    throw InputError(fmt::format(
        R"({}: a loader lacks "suffix" or "load"; mend it and build it again)", path.string()));
  }
  return loader;
}

LoadedFile read_contents(const riffle_library& contents, const std::filesystem::path& path) {
  if (contents.abi_version != RIFFLE_ABI_VERSION) {
    throw InputError(
        fmt::format("{} has plugin ABI version {}, but this Riffle has version {}; build it "
                    "against this Riffle's SDK",
                    path.string(), contents.abi_version, RIFFLE_ABI_VERSION));
  }
  LoadedFile loaded;
  for (int i = 0; i < contents.plugin_count; ++i) {
    const auto descriptor = widened<riffle_descriptor>(contents.plugins[i]);
    if (descriptor.role == RIFFLE_LOADER) {
      loaded.loaders.push_back(read_loader(descriptor, path));
    } else {
      loaded.plugins.emplace_back(contents.plugins[i], path);
    }
  }
  return loaded;
}

}  // namespace

int role_named(const std::string& name) {
  const auto* found = std::ranges::find(kRoleNames, name);
  if (found != kRoleNames.end()) return static_cast<int>(found - kRoleNames.begin());
  throw InputError(fmt::format("there is no role \"{}\"; {}", name,
                               suggest(name, {kRoleNames.begin(), kRoleNames.end()})));
}

LoadedPlugin::LoadedPlugin(const riffle_descriptor* original, std::filesystem::path path)
    : original(original), descriptor(widened<riffle_descriptor>(original)), path(std::move(path)) {
  const auto refuse = [&](const std::string& fault) {
    throw InputError(fmt::format("{}: {}; mend it and build it again", this->path.string(), fault));
  };
  if (descriptor.name == nullptr || *descriptor.name == '\0') refuse("a plugin has no name");
  if (descriptor.role < 0 || descriptor.role >= std::ssize(kRoleNames)) {
    refuse(fmt::format("plugin \"{}\" has the unknown role {}", name(), descriptor.role));
  }
  if (const char* hook = missing_hook(descriptor)) refuse(title() + " lacks \"" + hook + "\"");
  if (needs_newer_host(descriptor)) {
    throw InputError(
        fmt::format("{}: {} needs a newer Riffle; use that, or build it against this one's SDK",
                    this->path.string(), title()));
  }
  if (descriptor.summary == nullptr) descriptor.summary = "";
  if (descriptor.citation == nullptr) descriptor.citation = "";

  for (int i = 0; i < descriptor.param_count; ++i) {
    auto param = widened<riffle_param>(descriptor.params[i]);
    if (param.name == nullptr || param.type < RIFFLE_BOOL || param.type > RIFFLE_TEXT) {
      refuse(fmt::format("parameter {} of {} has no name or no valid type", i, title()));
    }
    const std::string_view name = param.name;
    const bool reserved = descriptor.role == RIFFLE_FILTER
                              ? name == "cost" || name == "selectivity" || name == "after"
                              : name == "plugin" || name == "id" || name == "shadow";
    if (reserved || std::ranges::any_of(params, [&](auto& other) { return name == other.name; })) {
      refuse(fmt::format("{} declares the parameter \"{}\", which is taken", title(), name));
    }
    if (param.help == nullptr) param.help = "";
    params.push_back(param);
  }
}

std::string LoadedPlugin::title() const { return fmt::format("{} \"{}\"", role_name(), name()); }

const std::string& LoadedPlugin::hash() const {
  if (!hash_.empty() || path.empty()) return hash_;
  std::string hashes = sha256_of_file(path);
  for (const std::filesystem::path& part : also_made_of) hashes += sha256_of_file(part);
  return hash_ = also_made_of.empty() ? hashes : sha256(hashes);
}

LoadedFile load_library(const std::filesystem::path& path) {
  namespace dll = boost::dll;
  const auto refusal = [&](const std::string& fault) {
    return InputError(fmt::format("{} {}", path.string(), fault));
  };

  std::error_code error;
  const auto mode = static_cast<dll::load_mode::type>(RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  const dll::shared_library library(std::filesystem::absolute(path), mode, error);
  if (error) {
    const char* reason = dlerror();
    throw refusal(fmt::format("cannot be loaded as a plugin ({}); build it again or remove it",
                              reason != nullptr ? reason : error.message()));
  }
  if (!library.has("riffle_plugin_entry")) {
    throw refusal(
        "is not a Riffle plugin: it does not export riffle_plugin_entry; end its source "
        "with RIFFLE_PLUGIN(Class, \"name\"), or take it off the plugin path");
  }
  if (library.has("riffle_plugin_exit")) {
    const std::scoped_lock lock(exit_hooks_mutex);
    void (*hook)() = library.get<void()>("riffle_plugin_exit");
    if (std::ranges::count(exit_hooks, hook) == 0) exit_hooks.push_back(hook);
  }
  const riffle_library* contents = library.get<const riffle_library*()>("riffle_plugin_entry")();
  if (contents == nullptr)
    throw refusal("failed to describe itself; see that declare() does not throw");
  return read_contents(*contents, path);
}

LoadedFile load_through(const Loader& loader, const std::filesystem::path& path) {
  struct Report {
    std::vector<std::filesystem::path> files;
    std::string fault;
  } report{{loader.path}, ""};
  riffle_host host{};
  host.size = sizeof host;
  host.context = &report;
  host.fail = [](void* context, std::int32_t, const char* message, const char*) {
    static_cast<Report*>(context)->fault = message != nullptr ? message : "";
  };
  host.reads_file = [](void* context, const char* file) {
    if (file != nullptr) static_cast<Report*>(context)->files.emplace_back(file);
  };

  const riffle_library* contents = loader.functions.load(&host, path.c_str());
  if (!report.fault.empty()) throw InputError(report.fault);
  if (contents == nullptr) {
    throw InputError(fmt::format("the loader {} did not describe {}, and gave no reason; mend it",
                                 loader.path.string(), path.string()));
  }
  LoadedFile loaded = read_contents(*contents, path);
  for (LoadedPlugin& plugin : loaded.plugins) plugin.also_made_of = report.files;
  return loaded;
}

void exit_libraries() {
  for (void (*hook)() : exit_hooks | std::views::reverse) hook();
}

}  // namespace riffle::host

// The base of every plugin class, and the registration line that puts it behind the C boundary.
#pragma once

#include <exception>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "riffle/context.hpp"
#include "riffle/declaration.hpp"

namespace riffle {

/// Keep the constructor trivial: an instance is also made just to read its declaration, and the
/// parameters are only set afterwards.
class Plugin {
 public:
  Plugin() = default;
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  virtual ~Plugin() = default;

  virtual void declare(Declaration& plugin) = 0;
};

namespace detail {

/// Runs `body`, and turns what it throws into a fault that the host reports.
template <class Body>
auto guarded(const riffle_host* host, Body body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (const BadInput& error) {
    host->fail(host->context, RIFFLE_FAULT_BAD_INPUT, error.what(), error.parameter().c_str());
  } catch (const std::exception& error) {
    host->fail(host->context, RIFFLE_FAULT_INTERNAL, error.what(), nullptr);
  } catch (...) {
    host->fail(host->context, RIFFLE_FAULT_INTERNAL, "threw something that is not a std::exception",
               nullptr);
  }
  return decltype(body())();
}

/// What the host's `self` points to.
template <class T>
struct Instance {
  explicit Instance(const riffle_host* host) : context(host) {}

  /// Calls `hook` with the plugin as its role's class, so that overrides may be private.
  template <class Hook>
  static auto call(void* self, Hook hook) noexcept {
    auto& instance = *static_cast<Instance*>(self);
    return guarded(instance.context.host(), [&] {
      return hook(static_cast<typename T::Role&>(instance.plugin), instance.context);
    });
  }

  typename T::RoleContext context;
  T plugin;
};

/// Owns everything that a riffle_descriptor points to.
struct Description {
  std::string name;
  Declaration declaration;
  std::vector<const riffle_param*> params;
  riffle_descriptor raw{};

  /// Call it once the name and the declaration are complete.
  void publish() {
    for (const Param& param : declaration.params) params.push_back(&param.raw());
    raw.size = sizeof raw;
    raw.flags = (declaration.oracle ? RIFFLE_ORACLE : 0) |
                (declaration.interleaves ? RIFFLE_INTERLEAVES : 0) |
                (declaration.ignores_open_edges ? RIFFLE_IGNORES_OPEN_EDGES : 0) |
                (declaration.cheap ? RIFFLE_CHEAP : 0) | (declaration.remote ? RIFFLE_REMOTE : 0);
    raw.name = name.c_str();
    raw.summary = declaration.summary.c_str();
    raw.citation = declaration.citation.c_str();
    raw.params = params.data();
    raw.param_count = static_cast<std::int32_t>(params.size());
  }
};

class Library {
 public:
  Library(std::initializer_list<std::shared_ptr<Description>> plugins) : plugins_(plugins) {
    for (const auto& plugin : plugins_) descriptors_.push_back(&plugin->raw);
    raw_ = {RIFFLE_ABI_VERSION, sizeof raw_, descriptors_.data(),
            static_cast<std::int32_t>(descriptors_.size())};
  }
  const riffle_library* raw() const { return &raw_; }

 private:
  std::vector<std::shared_ptr<Description>> plugins_;
  std::vector<const riffle_descriptor*> descriptors_;
  riffle_library raw_{};
};

}  // namespace detail

template <class T>
std::shared_ptr<detail::Description> describe(std::string name) {
  auto description = std::make_shared<detail::Description>();
  description->name = std::move(name);
  T prototype;
  static_cast<Plugin&>(prototype).declare(description->declaration);
  description->publish();

  riffle_descriptor& raw = description->raw;
  raw.role = T::kRole;
  if constexpr (T::kRole == RIFFLE_UPDATER) {
    if (!requires { requires std::is_same_v<decltype(&T::pick), decltype(&T::Role::pick)>; })
      raw.flags |= RIFFLE_PICKS;
  }
  raw.functions = T::template functions<T>();
  raw.create = [](const riffle_descriptor*, const riffle_host* host,
                  const riffle_value* arguments) {
    return detail::guarded(host, [&]() -> void* {
      auto instance = std::make_unique<detail::Instance<T>>(host);
      Declaration declaration;
      static_cast<Plugin&>(instance->plugin).declare(declaration);
      for (const Param& param : declaration.params) param.assign(*arguments++);
      return instance.release();
    });
  };
  raw.destroy = [](void* self) { delete static_cast<detail::Instance<T>*>(self); };
  return description;
}

}  // namespace riffle

/// Exports several plugins from one library: RIFFLE_PLUGINS(riffle::describe<A>("a"), ...).
#define RIFFLE_PLUGINS(...)                                        \
  extern "C" const riffle_library* riffle_plugin_entry() {         \
    try {                                                          \
      static const ::riffle::detail::Library library{__VA_ARGS__}; \
      return library.raw();                                        \
    } catch (...) {                                                \
      return nullptr;                                              \
    }                                                              \
  }

/// The last line of a plugin's file.
#define RIFFLE_PLUGIN(Class, name) RIFFLE_PLUGINS(::riffle::describe<Class>(name))

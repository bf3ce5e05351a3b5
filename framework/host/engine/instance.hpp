// One plugin in one run, and the host functions that every role gets.
#pragma once

#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/channel.hpp"
#include "plugin/parameters.hpp"

namespace riffle::host {

class Instance : boost::noncopyable {
 public:
  /// `index` is its row in /plugins.
  Instance(const PluginUse& use, int index, std::int64_t seed, Channel& channel);
  /// Another of the same, to be called from a thread of its own. It shares the first's tables.
  Instance(const Instance& first, int number);
  ~Instance() { destroy(); }

  /// Offer the services first, then create. Destroy before the services go.
  void offer(const char* name, const void* service) { services_.emplace_back(name, service); }
  void create();
  void destroy();
  /// For a twin that is still at work when its run ends: the host does nothing more for it.
  void cut_off();

  /// Calls one of the plugin's functions, and throws what went wrong meanwhile.
  template <class Returned, class... Parameters, class... Arguments>
  Returned call(Returned (*function)(void*, Parameters...), Arguments... arguments) {
    if constexpr (std::is_void_v<Returned>) {
      if (function != nullptr) function(self_, arguments...);
      throw_if_failed();
    } else {
      const Returned result = function(self_, arguments...);
      throw_if_failed();
      return result;
    }
  }

  /// Runs host code on the plugin's behalf. No exception may cross the plugin, so one is kept until
  /// the plugin returns; std::invalid_argument means that the plugin misused the host.
  template <class Body>
  auto serve(Body body) noexcept -> decltype(body()) {
    try {
      if (!tether_) [[likely]]
        return body();
      const std::lock_guard lock(*tether_);
      if (!is_cut_off_) return body();
    } catch (...) {
      keep_current_exception();
    }
    if constexpr (!std::is_void_v<decltype(body())>) return RIFFLE_NONE;
  }

  /// Ends the run in the plugin's name.
  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void refuse(const std::string& message, const std::string& parameter = "") const;

  template <class Functions>
  Functions functions() const {
    return widened<Functions>(use_.plugin->descriptor.functions);
  }
  const PluginUse& use() const { return use_; }
  int index() const { return index_; }
  int role() const { return use_.plugin->descriptor.role; }
  /// `monitor "LABEL" (NAME)`
  std::string title() const;
  /// Those that its arguments name, and those that it declared.
  const std::vector<std::filesystem::path>& input_files() const { return input_files_; }

 private:
  void throw_if_failed() {
    if (fault_) [[unlikely]]
      std::rethrow_exception(std::exchange(fault_, nullptr));
  }
  void keep_current_exception() noexcept;
  int add_table(const riffle_table& table);

  const PluginUse& use_;
  int index_;
  Channel& channel_;
  std::string label_;
  std::optional<std::mutex> tether_;  ///< a twin's
  bool is_cut_off_ = false;
  riffle_host host_{};
  void* self_ = nullptr;
  std::exception_ptr fault_;
  std::vector<std::pair<std::string, const void*>> services_;
  std::vector<int> tables_;
  std::vector<std::filesystem::path> input_files_;
};

/// For a plugin that picks, and has not said that it interleaves.
[[noreturn]] void refuse_in_flight(const Instance& plugin);

}  // namespace riffle::host

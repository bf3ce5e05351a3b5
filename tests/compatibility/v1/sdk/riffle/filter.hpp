#pragma once

#include <string>

#include "riffle/item.hpp"
#include "riffle/plugin.hpp"

namespace riffle {

/// Does this item pass? The first declared parameter is the main argument: in
/// `slow = { test = "speed < 50" }` the key names the plugin and its value goes there.
class Filter : public Plugin {
 public:
  using Role = Filter;
  using RoleContext = FieldContext;
  static constexpr int kRole = RIFFLE_FILTER;

  /// Before any work: look up fields with context.field(), and refuse bad arguments.
  virtual void open(FieldContext& /*context*/) {}
  /// Slow set-up, such as loading a model: before the first item, outside any measured cost.
  virtual void start(FieldContext& /*context*/) {}
  /// A missing value makes a test false. Throwing ends the run; Result::error does not.
  virtual Result evaluate(const Item& item) = 0;
  /// Override it to let the plugin stand in [features].
  virtual Result compute(const Item& /*item*/) { return Result::error("it computes no feature"); }

  template <class T>
  static const riffle_filter_functions* functions() {
    using Self = detail::Instance<T>;
    static constexpr riffle_filter_functions table = [] {
      riffle_filter_functions hooks{};
      hooks.size = sizeof hooks;
      hooks.open = [](void* self) { Self::call(self, [](Filter& p, auto& c) { p.open(c); }); };
      hooks.start = [](void* self) { Self::call(self, [](Filter& p, auto& c) { p.start(c); }); };
      hooks.evaluate = [](void* self, const riffle_item* item, riffle_result* result) {
        Self::call(self,
                   [&](Filter& p, auto&) { p.evaluate(Item(item)).write(*result, p.error_text_); });
      };
      if constexpr (!requires {
                      requires std::is_same_v<decltype(&T::compute), decltype(&Filter::compute)>;
                    }) {
        hooks.compute = [](void* self, const riffle_item* item, riffle_result* result) {
          Self::call(
              self, [&](Filter& p, auto&) { p.compute(Item(item)).write(*result, p.error_text_); });
        };
      }
      return hooks;
    }();
    return &table;
  }

 private:
  std::string error_text_;
};

}  // namespace riffle

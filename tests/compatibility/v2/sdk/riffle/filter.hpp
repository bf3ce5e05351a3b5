#pragma once

#include <string>
#include <vector>

#include "riffle/item.hpp"
#include "riffle/plugin.hpp"

namespace riffle {

/// The items of one call. Fields are read from the one that was taken last.
class Items {
 public:
  struct Iterator {
    const Items* items;
    int position;
    Item operator*() const { return (*items)[position]; }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;
  };

  Items(const FieldContext& context, const riffle_item* const* raw, int count)
      : fields_(&context.fields()), raw_(raw), count_(count) {}

  int size() const { return count_; }
  Item operator[](int position) const {
    fields_->turn_to(fields_->context, position);
    return Item(raw_[position]);
  }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, count_}; }

 private:
  const riffle_fields_service* fields_;
  const riffle_item* const* raw_;
  int count_;
};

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
  /// Override these if items are quicker together: a result for each, under `calls = { batch = N
  /// }`. If one throws, or gives too few or too many, the batch is split to find the items at
  /// fault.
  virtual std::vector<Result> evaluate_batch(const Items& /*items*/) { return {}; }
  virtual std::vector<Result> compute_batch(const Items& /*items*/) { return {}; }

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
      if constexpr (!requires { inherited(&T::evaluate_batch); })
        hooks.evaluate_batch = call_batch<T, &Filter::evaluate_batch>;
      if constexpr (!requires { inherited(&T::compute_batch); })
        hooks.compute_batch = call_batch<T, &Filter::compute_batch>;
      return hooks;
    }();
    return &table;
  }

 private:
  using BatchFunction = std::vector<Result> (Filter::*)(const Items&);

  static void inherited(BatchFunction);

  template <class T, BatchFunction function>
  static void call_batch(void* self, std::int32_t count, const riffle_item* const* items,
                         riffle_result* const* raw) {
    detail::Instance<T>::call(self, [&](Filter& plugin, const FieldContext& context) {
      std::vector<Result> results;
      try {
        results = (plugin.*function)(Items(context, items, count));
        if (std::ssize(results) != count) {
          throw std::length_error("it gave " + std::to_string(results.size()) + " results for " +
                                  std::to_string(count) + " items");
        }
      } catch (const std::exception& error) {
        results.assign(count, Result::error(error.what()));
      }
      plugin.batch_texts_.resize(count);
      for (int i = 0; i < count; ++i) results[i].write(*raw[i], plugin.batch_texts_[i]);
    });
  }

  std::string error_text_;
  std::vector<std::string> batch_texts_;
};

}  // namespace riffle

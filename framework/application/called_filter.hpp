// An application's filter that has `calls`, as a plugin, and the items that it shares with the run.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <riffle/application.hpp>
#include <riffle/filter.hpp>

namespace riffle::detail {

inline constexpr const char* kKeyColumn = "key";

/// The items in flight, by index. A call that has timed out may still be at work on some.
class SharedItems {
 public:
  using Held = std::shared_ptr<const void>;

  void add(std::int64_t index, Held item) {
    const std::lock_guard lock(mutex_);
    items_.emplace(index, std::move(item));
  }
  Held at(std::int64_t index) {
    const std::lock_guard lock(mutex_);
    return items_.at(index);
  }
  void drop(std::int64_t index) {
    const std::lock_guard lock(mutex_);
    items_.erase(index);
  }
  /// Throws if one of the items has been answered meanwhile, or the run is over.
  std::vector<Result> call(const Additions::Called& filter,
                           const std::vector<std::int64_t>& indices) {
    const Visit visit(*this);
    std::vector<Held> held;
    std::vector<const void*> items;
    for (const std::int64_t index : indices) items.push_back(held.emplace_back(at(index)).get());
    return filter.test(items);
  }
  /// Waits for the calls at work, since their functions may refer to the caller's variables.
  void close() {
    std::unique_lock lock(mutex_);
    items_.clear();
    quiet_.wait(lock, [&] { return visitors_ == 0; });
  }

 private:
  struct Visit {
    explicit Visit(SharedItems& shared) : shared(shared) {
      const std::lock_guard lock(shared.mutex_);
      ++shared.visitors_;
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() {
      const std::lock_guard lock(shared.mutex_);
      if (--shared.visitors_ == 0) shared.quiet_.notify_all();
    }
    SharedItems& shared;
  };

  std::mutex mutex_;
  std::condition_variable quiet_;
  std::map<std::int64_t, Held> items_;
  int visitors_ = 0;
};

class CalledFilter : public Filter {
 public:
  /// The SDK constructs a plugin without arguments, so it finds its run here.
  struct Source {
    const Additions* additions = nullptr;
    std::shared_ptr<SharedItems> items;
  };
  static inline thread_local Source* source = nullptr;

  void declare(Declaration& plugin) override {
    plugin.summary = "An application's own function";
    plugin.param("application", index_, "Its place among those that have calls").required();
  }

  void open(FieldContext& context) override {
    items_ = source->items;
    filter_ = &source->additions->called.at(index_);
    context.define(std::string(context.label()) + "\n" + filter_->version);
    if (source->additions->key) context.field(kKeyColumn);
  }

  Result evaluate(const Item& item) override try {
    return items_->call(*filter_, {item.index()}).at(0);
  } catch (const std::exception& error) {
    return Result::error(error.what());
  }

  std::vector<Result> evaluate_batch(const Items& items) override {
    std::vector<std::int64_t> indices;
    for (const Item item : items) indices.push_back(item.index());
    return items_->call(*filter_, indices);
  }

 private:
  int index_ = 0;
  std::shared_ptr<SharedItems> items_;
  const Additions::Called* filter_ = nullptr;
};

}  // namespace riffle::detail

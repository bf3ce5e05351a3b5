// Riffle inside an application: your items and filter functions in, answers out. Link
// Riffle::engine. Plugins do not need this header.
//
// The structs here, and Result, cross libriffle.so by layout, and linked applications have that
// layout compiled in. So never add, move or retype a member. To extend, declare a new struct and a
// new exported function that takes it, and keep exporting the old one.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "riffle/item.hpp"

namespace riffle {

struct FilterOptions {
  double cost = kUnknown;            ///< unknown: reported with Result::costing, or else measured
  double selectivity = kUnknown;     ///< the starting estimate
  std::vector<std::string> after{};  ///< guards: it runs only once these filters were true
};

/// How a filter is called, if it is slow or takes batches.
struct Calls {
  /// The keys of an experiment's `calls`, as in "concurrent = 32, timeout = '30s'".
  std::string settings{};
  /// `remember` knows a filter by its name and this. Change it when the filter's results change.
  std::string version{};
};

struct RunOptions {
  /// Keys of an experiment file, as TOML: strategy, seed, window, calibrate, limit, log,
  /// compression, in_flight, budget and remember.
  std::string settings{};
  std::string log_file{};                          ///< a new HDF5 log; none if empty
  std::vector<std::string> plugin_path{};          ///< folders of plugins, beside the shipped ones
  std::function<void(const std::string&)> warn{};  ///< by default, a line on standard error
};

/// For one item. Queries are numbered as they were added. Valid during the call.
struct ItemAnswer {
  std::span<const int> matches;
  std::span<const int> errors;  ///< queries that errors left neither true nor false
  double cost;
};

struct RunTotals {
  std::int64_t items;
  std::int64_t evaluations;
  double cost;
};

namespace detail {

/// What an application adds beyond an Application, whose layout is fixed.
struct Additions {
  struct Formula {
    std::size_t query;
    std::string text;
    std::int64_t from;
    std::int64_t until;
  };
  struct Called {
    std::size_t filter;
    std::function<std::vector<Result>(std::span<const void* const>)> test;
    std::string settings;
    std::string version;
  };

  std::vector<Formula> formulas;
  std::vector<Called> called;
  std::function<std::string(const void*)> key;
  std::function<bool()> item_is_ready;
};

/// Queries with the type of their items erased.
struct Application {
  struct Filter {
    std::string name;
    std::function<Result(const void*)> test;
    FilterOptions options;
  };
  struct Query {
    std::string name;
    std::vector<std::string> filters;
  };

  /// `next` gives null at the end, and its item stays valid until it is called again.
  RIFFLE_EXPORT RunTotals run(const std::function<const void*()>& next,
                              const std::function<void(const ItemAnswer&)>& on_answer,
                              const RunOptions& options) const;
  RIFFLE_EXPORT RunTotals run(const Additions& additions,
                              const std::function<std::shared_ptr<const void>()>& next,
                              const std::function<void(const void*, const ItemAnswer&)>& on_answer,
                              const RunOptions& options) const;

  std::vector<Filter> filters;
  std::vector<Query> queries;
};

}  // namespace detail

/// Standing queries over items of the type T.
template <class T>
class Queries {
 public:
  /// `test` returns a bool or a Result. It is called at most once for an item, and only if the
  /// strategy wants its outcome.
  void add_filter(std::string name, std::function<Result(const T&)> test,
                  FilterOptions options = {}) {
    application_.filters.push_back(
        {std::move(name),
         [test = std::move(test)](const void* item) { return test(*static_cast<const T*>(item)); },
         std::move(options)});
  }

  /// A filter with `calls`. What `test` throws is that item's error. With `concurrent` or `timeout`
  /// it is called from other threads.
  void add_filter(std::string name, std::function<Result(const T&)> test, FilterOptions options,
                  Calls calls) {
    const auto each = [test = std::move(test)](std::span<const T* const> items) {
      std::vector<Result> results;
      for (const T* item : items) results.push_back(test(*item));
      return results;
    };
    add_batch_filter(std::move(name), each, std::move(options), std::move(calls));
  }

  /// The same, for a function that gives a result for each of up to `batch` items.
  void add_batch_filter(std::string name,
                        std::function<std::vector<Result>(std::span<const T* const>)> test,
                        FilterOptions options, Calls calls) {
    const auto erased = [test = std::move(test)](std::span<const void* const> items) {
      std::vector<const T*> typed;
      for (const void* item : items) typed.push_back(static_cast<const T*>(item));
      return test(typed);
    };
    additions_.called.push_back(
        {application_.filters.size(), erased, std::move(calls.settings), std::move(calls.version)});
    application_.filters.push_back({std::move(name), {}, std::move(options)});
  }

  /// For `remember`: all of an item that the filters with calls read.
  void identify_by(std::function<std::string(const T&)> key) {
    additions_.key = [key = std::move(key)](const void* item) {
      return key(*static_cast<const T*>(item));
    };
  }
  /// If `next` may block: whether it would return now. Until then, the items in flight go on.
  void poll_with(std::function<bool()> item_is_ready) {
    additions_.item_is_ready = std::move(item_is_ready);
  }

  /// A conjunction of filters. Returns its number.
  int add_query(std::string name, std::vector<std::string> filters) {
    application_.queries.push_back({std::move(name), std::move(filters)});
    return static_cast<int>(application_.queries.size()) - 1;
  }

  /// A query such as "(slow or wet) and not closed", for the items from `from` to `until - 1`.
  int add_formula(std::string name, std::string formula, std::int64_t from = 0,
                  std::int64_t until = INT64_MAX) {
    additions_.formulas.push_back({application_.queries.size(), std::move(formula), from, until});
    return add_query(std::move(name), {});
  }

  const std::string& query_name(int query) const { return application_.queries.at(query).name; }

  /// Calls `next` until it gives no item, and `on_answer` for each item in turn, both on this
  /// thread. It holds at most `in_flight` items, by default one. Each run starts its strategy
  /// afresh.
  ///
  /// Throws std::invalid_argument for a mistake in the filters, the queries or the options, and
  /// std::runtime_error if a plugin or the log fails, or the budget is spent. What your functions
  /// throw passes through.
  RunTotals run(const std::function<std::optional<T>()>& next,
                const std::function<void(const T&, const ItemAnswer&)>& on_answer,
                const RunOptions& options = {}) const {
    const auto advance = [&]() -> std::shared_ptr<const void> {
      std::optional<T> item = next();
      return item ? std::make_shared<T>(std::move(*item)) : nullptr;
    };
    const auto answered = [&](const void* item, const ItemAnswer& answer) {
      on_answer(*static_cast<const T*>(item), answer);
    };
    return application_.run(additions_, advance, answered, options);
  }

 private:
  detail::Application application_;
  detail::Additions additions_;
};

}  // namespace riffle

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

struct RunOptions {
  /// Keys of an experiment file, as TOML: strategy, seed, window, calibrate, limit, log and
  /// compression.
  std::string settings{};
  std::string log_file{};                          ///< a new HDF5 log; none if empty
  std::vector<std::string> plugin_path{};          ///< folders of plugins, beside the shipped ones
  std::function<void(const std::string&)> warn{};  ///< by default, a line on standard error
};

/// For one item. Queries are numbered as they were added. Valid during the call.
struct ItemAnswer {
  std::span<const int> matches;
  std::span<const int> errors;  ///< queries with no false filter, and one that gave an error
  double cost;
};

struct RunTotals {
  std::int64_t items;
  std::int64_t evaluations;
  double cost;
};

namespace detail {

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

  /// A conjunction of filters. Returns its number.
  int add_query(std::string name, std::vector<std::string> filters) {
    application_.queries.push_back({std::move(name), std::move(filters)});
    return static_cast<int>(application_.queries.size()) - 1;
  }

  const std::string& query_name(int query) const { return application_.queries.at(query).name; }

  /// Calls `next` until it gives no item, and `on_answer` for each item before it asks for the
  /// next, all on this thread. Each run starts its strategy afresh.
  ///
  /// Throws std::invalid_argument for a mistake in the filters, the queries or the options, and
  /// std::runtime_error if a plugin or the log fails. What your functions throw passes through.
  RunTotals run(const std::function<std::optional<T>()>& next,
                const std::function<void(const T&, const ItemAnswer&)>& on_answer,
                const RunOptions& options = {}) const {
    std::optional<T> item;
    const auto advance = [&]() -> const void* {
      std::optional<T> following = next();
      return following ? std::addressof(item.emplace(std::move(*following))) : nullptr;
    };
    return application_.run(
        advance, [&](const ItemAnswer& answer) { on_answer(*item, answer); }, options);
  }

 private:
  detail::Application application_;
};

}  // namespace riffle

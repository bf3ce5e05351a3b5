// The layout of all that crosses libriffle.so.0.1, on x86-64 with libstdc++.
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <sstream>  // before the macro, which it does not survive
#include <string>
#include <type_traits>
#include <vector>

// To count Result's members without naming them.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wkeyword-macro"
#endif
#define private public
#include <riffle/application.hpp>
#undef private

namespace {

using namespace riffle;
using Application = detail::Application;
using Texts = std::vector<std::string>;

template <class...>
struct Types {};
template <class... T>
Types<T...> types_of(T&...);

// The binding names every member, so one that is added in the padding does not compile either.
#define LAYOUT(Struct, bytes, members, ...)                                               \
  static_assert(sizeof(Struct) == (bytes) && alignof(Struct) == 8, "its size is frozen"); \
  [[maybe_unused]] void bind(std::type_identity_t<Struct>& value) {                       \
    auto& [LIST members] = value;                                                         \
    static_assert(std::is_same_v<decltype(types_of members), Types<__VA_ARGS__>>,         \
                  "its members' types are frozen");                                       \
  }
#define LIST(...) __VA_ARGS__
#define AT(Struct, member, offset) \
  static_assert(offsetof(Struct, member) == (offset), "its members' places are frozen")

LAYOUT(FilterOptions, 40, (a, b, c), double, double, Texts)
AT(FilterOptions, cost, 0);
AT(FilterOptions, selectivity, 8);
AT(FilterOptions, after, 16);

LAYOUT(RunOptions, 120, (a, b, c, d), std::string, std::string, Texts,
       std::function<void(const std::string&)>)
AT(RunOptions, settings, 0);
AT(RunOptions, log_file, 32);
AT(RunOptions, plugin_path, 64);
AT(RunOptions, warn, 88);

LAYOUT(ItemAnswer, 40, (a, b, c), std::span<const int>, std::span<const int>, double)
AT(ItemAnswer, matches, 0);
AT(ItemAnswer, errors, 16);
AT(ItemAnswer, cost, 32);

LAYOUT(RunTotals, 24, (a, b, c), std::int64_t, std::int64_t, double)
AT(RunTotals, items, 0);
AT(RunTotals, evaluations, 8);
AT(RunTotals, cost, 16);

LAYOUT(Application::Filter, 104, (a, b, c), std::string, std::function<Result(const void*)>,
       FilterOptions)
AT(Application::Filter, name, 0);
AT(Application::Filter, test, 32);
AT(Application::Filter, options, 64);

LAYOUT(Application::Query, 56, (a, b), std::string, Texts)
AT(Application::Query, name, 0);
AT(Application::Query, filters, 32);

LAYOUT(Application, 48, (a, b), std::vector<Application::Filter>, std::vector<Application::Query>)
AT(Application, filters, 0);
AT(Application, queries, 24);

// These members are private, so their names are free. Their types differ, which fixes their order.
LAYOUT(Result, 96, (a, b, c, d), Outcome, Value, std::optional<double>, std::string)
LAYOUT(Value, 40, (a), riffle_value)
static_assert(std::is_same_v<std::underlying_type_t<Outcome>, std::uint8_t>);

}  // namespace

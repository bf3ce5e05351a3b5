// How a plugin describes itself and its parameters. Checking, `riffle plugins` and the log all come
// from this one declaration.
#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "riffle/value.hpp"

namespace riffle {

/// Written [low, high] in an experiment; a single number means both ends.
template <class T>
struct Range {
  T low{};
  T high{};
};

/// One parameter, bound to a member whose initial value is the default. The member is a bool, an
/// integer, a double or a std::string; a std::vector or Range of one; or a std::optional of any.
class Param {
 public:
  template <class T>
  Param(std::string name, T& member, std::string help)
      : name_(std::move(name)), help_(std::move(help)), member_(&member) {
    raw_.size = sizeof raw_;
    raw_.name = name_.c_str();
    raw_.help = help_.c_str();
    raw_.min = -std::numeric_limits<double>::infinity();
    raw_.max = std::numeric_limits<double>::infinity();
    raw_.default_value = describe(member);
    assign_ = [](void* target, const riffle_value& value) {
      read(*static_cast<T*>(target), value);
    };
  }
  Param(const Param&) = delete;
  Param& operator=(const Param&) = delete;
  ~Param() = default;

  Param& at_least(double bound) {
    raw_.min = bound;
    return *this;
  }
  Param& at_most(double bound) {
    raw_.max = bound;
    return *this;
  }
  Param& above(double bound) { return at_least(bound).flag(RIFFLE_PARAM_MIN_EXCLUDED); }
  Param& below(double bound) { return at_most(bound).flag(RIFFLE_PARAM_MAX_EXCLUDED); }
  Param& within(double low, double high) { return at_least(low).at_most(high); }
  /// The experiment must give it.
  Param& required() {
    raw_.default_value = {};
    return flag(RIFFLE_PARAM_REQUIRED);
  }
  /// A file or folder. It arrives absolute and exists ("-" aside); a list arrives with its
  /// wildcards expanded. Files are hashed; declare those that you read in a folder with reads_file.
  Param& path() { return flag(RIFFLE_PARAM_PATH); }
  /// Seconds, in a double. An experiment may also write them with a unit, as in "5min".
  Param& duration() { return flag(RIFFLE_PARAM_DURATION); }
  Param& one_of(std::initializer_list<const char*> choices) {
    for (const char* choice : choices) choices_.push_back(texts_.emplace_back(choice).c_str());
    raw_.choices = choices_.data();
    raw_.choice_count = static_cast<std::int32_t>(choices_.size());
    return *this;
  }

  const riffle_param& raw() const { return raw_; }
  void assign(const riffle_value& value) const {
    if (value.type != RIFFLE_MISSING) assign_(member_, value);
  }

 private:
  Param& flag(std::uint32_t bit) {
    raw_.flags |= bit;
    return *this;
  }
  riffle_value typed(const Value& value) {
    raw_.type = value.raw().type;
    return value.raw();
  }

  riffle_value describe(bool value) { return typed(Value::of_bool(value)); }
  riffle_value describe(double value) { return typed(Value::of_real(value)); }
  riffle_value describe(const std::string& value) {
    return typed(Value::of_text(texts_.emplace_back(value)));
  }
  template <std::integral T>
  riffle_value describe(T value) {
    if (std::is_unsigned_v<T>) at_least(0);
    if (sizeof(T) < sizeof(std::int64_t)) {
      within(static_cast<double>(std::numeric_limits<T>::min()),
             static_cast<double>(std::numeric_limits<T>::max()));
    }
    return typed(Value::of_integer(static_cast<std::int64_t>(value)));
  }
  template <class T>
  riffle_value describe(const std::vector<T>& values) {
    flag(RIFFLE_PARAM_LIST).describe(T{});
    for (const T& value : values) elements_.push_back(describe(value));
    return {RIFFLE_LIST, 0, 0, elements_.data(), std::ssize(elements_)};
  }
  template <class T>
  riffle_value describe(const Range<T>& range) {
    return flag(RIFFLE_PARAM_RANGE).describe(std::vector<T>{range.low, range.high});
  }
  template <class T>
  riffle_value describe(const std::optional<T>& value) {
    const riffle_value described = describe(value.value_or(T{}));
    return value ? described : riffle_value{};
  }

  static void read(double& target, const riffle_value& value) { target = value.real; }
  static void read(std::string& target, const riffle_value& value) { target = Value(value).text(); }
  template <std::integral T>
  static void read(T& target, const riffle_value& value) {
    target = static_cast<T>(value.integer);
  }
  template <class T>
  static void read(std::vector<T>& target, const riffle_value& value) {
    target.clear();
    for (std::int64_t i = 0; i < value.length; ++i) {
      T element{};
      read(element, static_cast<const riffle_value*>(value.data)[i]);
      target.push_back(std::move(element));
    }
  }
  template <class T>
  static void read(Range<T>& target, const riffle_value& value) {
    read(target.low, static_cast<const riffle_value*>(value.data)[0]);
    read(target.high, static_cast<const riffle_value*>(value.data)[1]);
  }
  template <class T>
  static void read(std::optional<T>& target, const riffle_value& value) {
    read(target.emplace(), value);
  }

  std::string name_;
  std::string help_;
  void* member_;
  void (*assign_)(void*, const riffle_value&) = nullptr;
  riffle_param raw_{};
  std::deque<std::string> texts_;
  std::vector<const char*> choices_;
  std::vector<riffle_value> elements_;
};

/// Filled in by Plugin::declare.
struct Declaration {
  std::string summary;
  std::string citation;
  /// An oracle may see true selectivities and unpaid outcomes. Its runs are marked.
  bool oracle = false;
  /// It can pick while several items are in flight: what it keeps of an item is in a PerItem, or is
  /// read anew in item_resumes. A shedder says so if it can choose before earlier answers are in.
  bool interleaves = false;
  /// It never calls run.open_edges(). If no plugin of the strategy does, the host does not count
  /// them, which in a query of thousands of filters is most of its work.
  bool ignores_open_edges = false;
  /// A filter that is quicker to run than to look up, so that `remember` passes it over.
  bool cheap = false;
  /// A filter that asks a server. It has `calls` even if its entry gives none.
  bool remote = false;
  std::deque<Param> params;

  template <class T>
  Param& param(std::string name, T& member, std::string help) {
    return params.emplace_back(std::move(name), member, std::move(help));
  }
};

}  // namespace riffle

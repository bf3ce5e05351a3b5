// Filters, features and queries, by index.
#pragma once

#include <riffle/abi.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiment/call_settings.hpp"

namespace riffle::host {

/// One list of indices for each index, in two flat arrays.
class Lists {
 public:
  Lists() = default;
  explicit Lists(const std::vector<std::vector<std::int32_t>>& lists);

  std::span<const std::int32_t> operator[](int index) const {
    if (values_.empty()) return {};  // As with most guards and features; it spares the cache.
    return {values_.data() + offsets_[index], values_.data() + offsets_[index + 1]};
  }
  int size() const { return static_cast<int>(offsets_.size()) - 1; }
  std::size_t total() const { return values_.size(); }
  /// For each of `count` values, the lists that hold it, ascending.
  Lists inverted(int count) const;
  riffle_lists raw() const { return {offsets_.data(), values_.data()}; }

 private:
  std::vector<std::int32_t> offsets_{0};
  std::vector<std::int32_t> values_;
};

/// Something that is paid for.
struct Chargeable {
  std::string name;
  Location where;
  std::optional<double> stated_cost;
  int cost_column = RIFFLE_NONE;
  std::optional<CallSettings> calls{};

  bool cost_is_given() const { return stated_cost || cost_column != RIFFLE_NONE; }
};

struct Filter : Chargeable {
  double selectivity = 0.5;
  std::uint8_t selectivity_source = RIFFLE_FROM_DEFAULT;
  std::vector<std::int32_t> guards;
  std::vector<std::int32_t> features;
};

struct Query {
  std::string name;
  std::vector<std::int32_t> filters;  ///< link() finds those of a formula
  std::optional<std::string> formula{};
  Location where{};
  std::int64_t from = 0;
  std::int64_t until = INT64_MAX;

  bool comes_or_goes() const { return from > 0 || until < INT64_MAX; }
};

struct Problem {
  std::vector<Chargeable> features;
  std::vector<Filter> filters;
  std::vector<Query> queries;

  /// Refuses a cycle of guards or a mistake in a formula, and derives the lists below.
  void link();

  int filter_count() const { return static_cast<int>(filters.size()); }
  int query_count() const { return static_cast<int>(queries.size()); }
  const Chargeable& chargeable(bool is_feature, int index) const {
    return is_feature ? features[index] : filters[index];
  }
  bool has_calls() const {
    const auto has = [](const Chargeable& spec) { return spec.calls.has_value(); };
    return std::ranges::any_of(filters, has) || std::ranges::any_of(features, has);
  }
  std::span<const riffle_term> terms_of(int query) const {
    return {&terms[first_term[query]], static_cast<std::size_t>(terms[first_term[query]].size)};
  }
  /// Of a conjunction too.
  std::string formula_of(int query) const;

  bool has_formulas = false;  ///< some query is more than a conjunction
  bool has_spans = false;     ///< some query comes or goes
  std::vector<riffle_term> terms;
  std::vector<std::int32_t> first_term;
  Lists filters_of;  ///< with the guards, each before what it guards, and no filter twice
  Lists queries_of;
  Lists guards_of;
  Lists guarded_by;  ///< the filters that name this one as a guard
  Lists features_of;
};

}  // namespace riffle::host

// What must be paid for to prove a formula's answer, as a tree of choices. proof_search.hpp finds
// the cheapest way to meet it.
#pragma once

#include <utility>
#include <vector>

#include "riffle/formula.hpp"

namespace riffle::proof {

/// One purchase, or `count` of the parts.
struct Need {
  int purchase = kNone;
  int count = 0;
  std::vector<Need> parts{};

  static Need impossible() { return {kNone, 1}; }
  bool is_met() const { return purchase == kNone && count == 0; }
  bool is_impossible() const { return count > std::ssize(parts); }
  bool needs_all() const { return purchase == kNone && count == std::ssize(parts); }
};

/// Without the parts that are met or impossible.
inline Need at_least(int count, std::vector<Need> parts) {
  count -= static_cast<int>(std::ranges::count_if(parts, &Need::is_met));
  std::erase_if(parts, [](const Need& part) { return part.is_met() || part.is_impossible(); });
  if (count <= 0) return {};
  if (count > std::ssize(parts)) return Need::impossible();
  if (parts.size() == 1) return std::move(parts[0]);
  if (count < std::ssize(parts)) return {kNone, count, std::move(parts)};
  Need all;
  for (Need& part : parts) {
    for (Need& piece : part.needs_all() ? std::span(part.parts) : std::span(&part, 1))
      all.parts.push_back(std::move(piece));
  }
  all.count = static_cast<int>(all.parts.size());
  return all;
}

inline Need all_of(std::vector<Need> parts) {
  const auto count = static_cast<int>(parts.size());
  return at_least(count, std::move(parts));
}

/// `Facts` gives a filter's outcome(), which is Pending if it cannot be had; its guards_of(); and
/// the purchases_of() that running it takes, its guards aside.
template <class Facts>
class Needs {
 public:
  explicit Needs(const Facts& facts) : facts_(facts) {}

  Need to_prove(std::span<const Term> terms, Outcome answer) const {
    if (answer != Outcome::Error) return to_show(terms, 0, answer == Outcome::True, false);
    return all_of({to_show(terms, 0, true, true), to_show(terms, 0, false, true)});
  }

 private:
  /// That the term holds, or does not; with `or_error`, only that it is not the opposite.
  Need to_show(std::span<const Term> terms, int at, bool holds, bool or_error) const {
    const Term& term = terms[at];
    if (is_leaf(term)) {
      const Outcome wanted = (term.need == 1) == holds ? Outcome::True : Outcome::False;
      if (facts_.outcome(term.filter) == wanted) return to_run(term.filter);
      return or_error ? to_show_error(term.filter) : Need::impossible();
    }
    std::vector<Need> parts;
    for (const int part : Parts(terms, at)) parts.push_back(to_show(terms, part, holds, or_error));
    return at_least(holds ? term.need : term.parts - term.need + 1, std::move(parts));
  }

  /// A filter is also unknown if one of its guards is in error.
  Need to_show_error(int filter) const {
    std::vector<Need> ways;
    for (const int each : with_guards(filter)) {
      if (facts_.outcome(each) == Outcome::Error) ways.push_back(to_run(each));
    }
    return at_least(1, std::move(ways));
  }

  Need to_run(int filter) const {
    std::vector<Need> parts;
    for (const int each : with_guards(filter)) {
      for (const int purchase : facts_.purchases_of(each)) parts.push_back({purchase});
    }
    return all_of(std::move(parts));
  }

  std::vector<int> with_guards(int filter) const {
    std::vector<int> found{filter};
    for (std::size_t next = 0; next < found.size(); ++next) {
      for (const int guard : facts_.guards_of(found[next])) {
        if (std::ranges::count(found, guard) == 0) found.push_back(guard);
      }
    }
    return found;
  }

  const Facts& facts_;
};

}  // namespace riffle::proof

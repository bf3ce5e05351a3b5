// A query as a tree of terms, and what is left of it once some outcomes are known.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "riffle/value.hpp"

namespace riffle {

/// A leaf, or a group of which `need` parts must hold: all for `and`, one for `or`. See abi.h.
using Term = riffle_term;

inline bool is_leaf(const Term& term) { return term.filter != kNone; }

/// The positions of a group's parts: `for (int part : Parts(terms, group))`.
class Parts {
 public:
  struct Iterator {
    const Term* terms;
    int at;
    int operator*() const { return at; }
    void operator++() { at += terms[at].size; }
    bool operator==(const Iterator&) const = default;
  };

  Parts(std::span<const Term> terms, int group) : terms_(terms.data()), group_(group) {}
  Iterator begin() const { return {terms_, group_ + 1}; }
  Iterator end() const { return {terms_, group_ + terms_[group_].size}; }

 private:
  const Term* terms_;
  int group_;
};

/// Simplifies a tree in Kleene's logic, where an error is a value that will never be known.
class Residue {
 public:
  /// `outcome_of(filter)` may be Pending; Blocked counts as an error. Returns the answer so far.
  template <class OutcomeOf>
  Outcome assign(std::span<const Term> terms, OutcomeOf outcome_of) {
    terms_ = terms;
    status_.resize(terms.size());
    for (int at = static_cast<int>(terms.size()) - 1; at >= 0; --at)
      status_[at] = is_leaf(terms[at]) ? of_leaf(terms[at], outcome_of(terms[at].filter)) : of(at);
    // A part matters only if it can go a way that its group can still go.
    for (int at = 0; at < std::ssize(terms); ++at) {
      if (is_leaf(terms[at])) continue;
      for (const int part : Parts(terms, at)) status_[part].ways &= status_[at].ways;
    }
    return status_[0].value;
  }

  /// Whether the term can still change the answer.
  bool matters(int term) const { return status_[term].ways != 0; }

  /// The terms that matter, as a tree of their own; none if the answer is known. A group needs what
  /// it still lacks, or all its parts where errors have left it too few.
  void write(std::vector<Term>& rest) const {
    rest.clear();
    if (matters(0)) write(0, rest);
  }

 private:
  static constexpr std::uint8_t kToTrue = 1;
  static constexpr std::uint8_t kToFalse = 2;

  struct Status {
    Outcome value;
    std::uint8_t ways = 0;  ///< that it may yet go
  };

  static Status of_leaf(const Term& leaf, Outcome outcome) {
    if (outcome == Outcome::Pending) return {outcome, kToTrue | kToFalse};
    if (outcome != Outcome::True && outcome != Outcome::False) return {Outcome::Error};
    return {static_cast<int>(outcome) == leaf.need ? Outcome::True : Outcome::False};
  }

  Status of(int group) const {
    int lacks_true = terms_[group].need;
    int lacks_false = terms_[group].parts - lacks_true + 1;
    int may_be_true = 0;
    int may_be_false = 0;
    for (const int part : Parts(terms_, group)) {
      const Status& own = status_[part];
      lacks_true -= own.value == Outcome::True ? 1 : 0;
      lacks_false -= own.value == Outcome::False ? 1 : 0;
      may_be_true += own.ways & kToTrue;
      may_be_false += own.ways / kToFalse;
    }
    if (lacks_true <= 0) return {Outcome::True};
    if (lacks_false <= 0) return {Outcome::False};
    const auto ways = static_cast<std::uint8_t>((may_be_true >= lacks_true ? kToTrue : 0) |
                                                (may_be_false >= lacks_false ? kToFalse : 0));
    return {ways != 0 ? Outcome::Pending : Outcome::Error, ways};
  }

  void write(int term, std::vector<Term>& rest) const {
    if (is_leaf(terms_[term])) return rest.push_back(terms_[term]);
    int need = terms_[term].need;
    int open = 0;
    for (const int part : Parts(terms_, term)) {
      need -= status_[part].value == Outcome::True ? 1 : 0;
      open += matters(part) ? 1 : 0;
    }
    const std::size_t first = rest.size();
    if (open > 1) rest.push_back({kNone, std::min(need, open), open, 0});
    for (const int part : Parts(terms_, term)) {
      if (matters(part)) write(part, rest);
    }
    rest[first].size = static_cast<std::int32_t>(rest.size() - first);
  }

  std::span<const Term> terms_;
  std::vector<Status> status_;
};

}  // namespace riffle

// Documents to draw without replacement, as they come or to a share of positives.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <riffle/random.hpp>
#include <vector>

#include "documents.hpp"

namespace riffle::corpus {

class Pool {
 public:
  void add(const Document& document) { classes_[document.positive ? 1 : 0].push_back(&document); }
  std::int64_t count(bool positive) const { return std::ssize(classes_[positive ? 1 : 0]); }
  std::int64_t size() const { return count(false) + count(true); }

  /// The size of the largest set with that share of positives.
  std::int64_t largest(std::optional<double> share) const {
    if (!share) return size();
    const auto most = [&](bool positive, double part) {
      return part > 0 ? static_cast<double>(count(positive)) / part : INFINITY;
    };
    return static_cast<std::int64_t>(std::min(most(true, *share), most(false, 1 - *share)));
  }

  /// In random order. The pool must hold such a set.
  std::vector<const Document*> draw(std::int64_t items, std::optional<double> share,
                                    Random& random) {
    const std::int64_t positives = std::llround(static_cast<double>(items) * share.value_or(0));
    std::vector<const Document*> drawn;
    for (std::int64_t i = 0; i < items; ++i) {
      const bool positive = share ? i < positives : random.below(size()) < count(true);
      std::vector<const Document*>& members = classes_[positive ? 1 : 0];
      std::swap(members[random.below(members.size())], members.back());
      drawn.push_back(members.back());
      members.pop_back();
    }
    random.shuffle(drawn);
    return drawn;
  }

 private:
  std::array<std::vector<const Document*>, 2> classes_;
};

}  // namespace riffle::corpus

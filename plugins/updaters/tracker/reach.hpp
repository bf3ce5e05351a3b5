// How often an item gets as far as so many evaluations.
#pragma once

#include <vector>

namespace riffle::tracker {

class Reach {
 public:
  void add_item(int evaluations) {
    if (evaluations >= std::ssize(items_)) items_.resize(evaluations + 1);
    for (int count = 0; count <= evaluations; ++count) ++items_[count];
  }

  double items() const { return items_with(0); }
  /// The share of the items that needed another after these.
  double beyond(int evaluations) const { return (1 + items_with(evaluations + 1)) / (1 + items()); }

 private:
  double items_with(int count) const { return count < std::ssize(items_) ? items_[count] : 0; }

  std::vector<double> items_;  ///< with at least each number
};

}  // namespace riffle::tracker

// A query's chance of a match, its expected cost and how likely each of its filters is to be
// reached, if the filters are independent and each group is finished before the next.
#pragma once

#include <algorithm>
#include <riffle/formula.hpp>
#include <span>
#include <vector>

namespace riffle::learned {

class Outlook {
 public:
  /// `chances` and `prices` are by filter.
  void assess(std::span<const Term> terms, std::span<const double> chances,
              std::span<const double> prices) {
    nodes_.assign(terms.size(), {});
    for (int at = static_cast<int>(terms.size()) - 1; at >= 0; --at) {
      const Term& term = terms[at];
      if (is_leaf(term)) {
        nodes_[at].chance = term.need != 0 ? chances[term.filter] : 1 - chances[term.filter];
        nodes_[at].cost = prices[term.filter];
      } else {
        assess_group(terms, at);
      }
    }
    for (int at = 0; at < std::ssize(terms); ++at) {
      if (is_leaf(terms[at])) continue;
      for (const int part : Parts(terms, at)) nodes_[part].reach *= nodes_[at].reach;
    }
  }

  double chance() const { return nodes_[0].chance; }
  double cost() const { return nodes_[0].cost; }
  double reach(int term) const { return nodes_[term].reach; }

 private:
  struct Node {
    double chance = 0;
    double cost = 0;
    double reach = 1;
  };

  void assess_group(std::span<const Term> terms, int group) {
    // It counts whichever of trues and falses it takes fewer of to decide the group.
    const int trues = terms[group].need;
    const int falses = terms[group].parts - trues + 1;
    const bool counts_trues = trues <= falses;
    const int goal = std::min(trues, falses);
    const auto counts = [&](int part) {
      return counts_trues ? nodes_[part].chance : 1 - nodes_[part].chance;
    };
    order_.clear();
    for (const int part : Parts(terms, group)) order_.push_back(part);
    std::ranges::sort(order_, {}, [&](int part) {
      return std::pair(nodes_[part].cost / std::max(counts(part), 1e-9), part);
    });

    by_count_.assign(goal + 1, 0);
    by_count_[0] = 1;
    int left = terms[group].parts;
    for (const int part : order_) {
      Node& node = nodes_[part];
      node.reach = 0;
      // With a lower count, the parts that are left could not reach the goal.
      for (int count = goal - 1; count >= std::max(goal - left, 0); --count) {
        node.reach += by_count_[count];
        by_count_[count + 1] += by_count_[count] * counts(part);
        by_count_[count] *= 1 - counts(part);
      }
      nodes_[group].cost += node.reach * node.cost;
      --left;
    }
    const double reached = std::min(by_count_[goal], 1.0);
    nodes_[group].chance = counts_trues ? reached : 1 - reached;
  }

  std::vector<Node> nodes_;
  std::vector<int> order_;
  std::vector<double> by_count_;
};

}  // namespace riffle::learned

// Weights for the rows of a trace that give chosen filters chosen selectivities, by iterative
// proportional fitting. Rows that agree in those filters keep equal weights, so whatever else they
// have in common stays as it was recorded.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <traces/replay.hpp>

namespace riffle::redraw {

using trace::Row;

/// For each filter that has one, the selectivity that it is to have.
using Targets = std::map<int, double>;

/// The weight of a filter's true rows and of its false ones. An error or a block is neither.
struct Tally {
  double passed = 0;
  double failed = 0;

  void add(Outcome outcome, double weight) {
    passed += outcome == Outcome::True ? weight : 0;
    failed += outcome == Outcome::False ? weight : 0;
  }
  double observed() const { return passed + failed; }
  /// NaN if the filter is never true or false.
  double selectivity() const { return passed / observed(); }
  /// Weights cannot make an outcome that no row has.
  bool can_give(double target) const {
    return (passed > 0 || target == 0) && (failed > 0 || target == 1);
  }
};

class Fit {
 public:
  Fit(std::span<const Row> rows, const Targets& targets) {
    for (const auto& [filter, selectivity] : targets) goals_.push_back({filter, selectivity, {}});
    std::map<std::vector<Outcome>, std::size_t> groups;
    std::vector<Outcome> outcomes;
    for (const Row row : rows) {
      outcomes.clear();
      for (const Goal& goal : goals_) outcomes.push_back(row.outcome(goal.filter));
      const auto [group, is_new] = groups.try_emplace(outcomes, groups.size());
      if (is_new) {
        sizes_.push_back(0);
        for (Goal& goal : goals_) goal.outcomes.push_back(row.outcome(goal.filter));
      }
      ++sizes_[group->second];
      group_of_row_.push_back(group->second);
    }
    masses_ = sizes_;
  }

  /// One for each row, with a mean of 1; nothing if no weights meet all the targets at once.
  std::optional<std::vector<double>> weights() && {
    for (int sweep = 0; sweep < kMostSweeps && !meets_goals(kExact); ++sweep) {
      const std::vector<double> before = masses_;
      for (const Goal& goal : goals_) {
        if (!scale_to(goal)) return std::nullopt;
      }
      // Targets that contradict each other pass the same weight back and forth for ever.
      const auto no_gain = [](double now, double then) { return now <= then * (1 + kExact); };
      if (std::ranges::equal(masses_, before, no_gain)) break;
    }
    if (!meets_goals(kNear)) return std::nullopt;
    std::vector<double> weights;
    weights.reserve(group_of_row_.size());
    for (const std::size_t group : group_of_row_) weights.push_back(masses_[group] / sizes_[group]);
    return weights;
  }

 private:
  static constexpr double kExact = 1e-12;
  /// Targets that together leave some rows no weight are approached only as 1 / sweeps.
  static constexpr double kNear = 1e-4;
  static constexpr int kMostSweeps = 20'000;

  struct Goal {
    int filter;
    double selectivity;
    std::vector<Outcome> outcomes;  ///< by group
  };

  Tally tally(const Goal& goal) const {
    Tally sums;
    for (std::size_t group = 0; group < masses_.size(); ++group)
      sums.add(goal.outcomes[group], masses_[group]);
    return sums;
  }

  bool meets_goals(double tolerance) const {
    return std::ranges::all_of(goals_, [&](const Goal& goal) {
      return std::abs(tally(goal).selectivity() - goal.selectivity) <= tolerance;
    });
  }

  /// Moves weight between the true rows and the false only, so the filter's guards and its share
  /// of errors stay.
  bool scale_to(const Goal& goal) {
    const Tally sums = tally(goal);
    if (!sums.can_give(goal.selectivity)) return false;
    const double passed = goal.selectivity * sums.observed();
    const double failed = sums.observed() - passed;
    for (std::size_t group = 0; group < masses_.size(); ++group) {
      double& mass = masses_[group];
      if (mass > 0 && goal.outcomes[group] == Outcome::True) mass = mass / sums.passed * passed;
      if (mass > 0 && goal.outcomes[group] == Outcome::False) mass = mass / sums.failed * failed;
    }
    return true;
  }

  std::vector<Goal> goals_;
  // A group is the rows that agree in every goal's filter.
  std::vector<std::size_t> group_of_row_;
  std::vector<double> sizes_;
  std::vector<double> masses_;
};

/// How items are drawn between one drift and the next.
class Concept {
 public:
  Concept(std::span<const Row> rows, std::span<const double> weights, std::size_t filters) {
    std::vector<Tally> tallies(filters);
    double sum = 0;
    double squares = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (int filter = 0; filter < std::ssize(tallies); ++filter)
        tallies[filter].add(rows[row].outcome(filter), weights[row]);
      cumulative_.push_back(sum += weights[row]);
      squares += weights[row] * weights[row];
    }
    for (const Tally& tally : tallies) selectivities_.push_back(tally.selectivity());
    effective_rows_ = sum * sum / squares;
  }

  /// The index of a row.
  std::int64_t draw(Random& random) const {
    const double point = (1 - random.uniform()) * cumulative_.back();  // above 0, as is its weight
    return std::ranges::lower_bound(cumulative_, point) - cumulative_.begin();
  }
  const std::vector<double>& selectivities() const { return selectivities_; }
  /// So many rows of equal weight would repeat as often.
  double effective_rows() const { return effective_rows_; }

 private:
  std::vector<double> cumulative_;
  std::vector<double> selectivities_;
  double effective_rows_ = 0;
};

}  // namespace riffle::redraw

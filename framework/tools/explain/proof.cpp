#include "explain/proof.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <ranges>
#include <utility>

namespace riffle::host {
namespace {

constexpr double kImpossible = std::numeric_limits<double>::infinity();
/// A proof must beat the best by more than the rounding of a sum.
constexpr double kClearlyLess = 1 - 1e-12;

/// Branch and bound. It branches on the demand with the fewest steps left to choose from.
class ProofSearch {
 public:
  ProofSearch(const Bill& bill, std::vector<std::vector<int>> demands)
      : bill_(bill),
        demands_(std::move(demands)),
        demands_on_(bill.needs.size()),
        brings_(bill.needs.size()),
        banned_(bill.needs.size()),
        payers_(bill.lines.size()),
        met_(demands_.size()) {
    for (int demand = 0; demand < std::ssize(demands_); ++demand) {
      for (const int step : demands_[demand]) demands_on_[step].push_back(demand);
    }
    for (int step = 0; step < std::ssize(brings_); ++step) {
      if (!demands_on_[step].empty()) gather(step);
    }
  }

  Proof run() {
    // What was evaluated is a proof, so the search has one to beat from the start.
    std::vector<int> all(brings_.size());
    std::iota(all.begin(), all.end(), 0);
    for (const int step : all) choose(step, 1);
    keep(all);
    for (const int step : all) choose(step, -1);

    double spent = 0;
    for (const std::vector<int>& demand : demands_) {
      if (demand.size() > 1) continue;
      spent += choose(demand[0], 1);
      chosen_.push_back(demand[0]);
    }
    const double floor = spent + survey().bound;
    search(spent);
    best_.exact = best_.exact || floor >= best_.cost * kClearlyLess;
    best_.at_least = best_.exact ? best_.cost : floor;
    return best_;
  }

 private:
  struct Survey {
    double bound = 0;          ///< on the cost of meeting the other demands
    std::vector<int> choices;  ///< for the tightest of them, the most promising first
  };

  /// Lists the lines that a step brings with it. `payers_` marks them meanwhile.
  void gather(int step) {
    std::vector<int>& lines = brings_[step] = {step};
    for (std::size_t next = 0; next < lines.size(); ++next) {
      if (bill_.lines[lines[next]].feature != RIFFLE_NONE) continue;
      for (const int line : bill_.needs[lines[next]]) {
        if (std::exchange(payers_[line], 1) == 0) lines.push_back(line);
      }
    }
    for (const int line : lines) payers_[line] = 0;
  }

  /// Adds the step, or with -1 takes it back. Returns what adding it costs.
  double choose(int step, int sign) {
    double cost = 0;
    for (const int line : brings_[step]) {
      if (payers_[line] == 0) cost += bill_.lines[line].cost;
      payers_[line] += sign;
    }
    for (const int demand : demands_on_[step]) met_[demand] += sign;
    return cost;
  }

  /// Makes the chosen steps the best proof, without those that it can spare, the latest first.
  void keep(const std::vector<int>& steps) {
    std::vector<int> spared;
    for (const int step : std::views::reverse(steps)) {
      if (std::ranges::any_of(demands_on_[step], [&](int demand) { return met_[demand] == 1; }))
        continue;
      choose(step, -1);
      spared.push_back(step);
    }
    best_ = {{payers_.begin(), payers_.end()}};
    for (std::size_t line = 0; line < payers_.size(); ++line)
      best_.cost += best_.pays[line] ? bill_.lines[line].cost : 0;
    for (const int step : spared) choose(step, 1);
  }

  /// Each step's price, with an equal part of what it shares with others that could be chosen. No
  /// set of them costs less than its prices add up to.
  std::vector<double> prices(const std::vector<int>& reach) {
    std::vector<int> sharers(payers_.size());
    std::vector<double> price(reach.size());
    for (std::size_t step = 0; step < reach.size(); ++step) {
      if (reach[step] == 0) continue;
      for (const int line : brings_[step]) ++sharers[line];
      work_ += std::ssize(brings_[step]);
    }
    for (std::size_t step = 0; step < reach.size(); ++step) {
      if (reach[step] == 0) continue;
      for (const int line : brings_[step])
        price[step] += payers_[line] == 0 ? bill_.lines[line].cost / sharers[line] : 0;
    }
    return price;
  }

  /// The bound is a solution of the linear program's dual: each unmet demand takes a toll from all
  /// its steps, and no step's tolls pass its price.
  Survey survey() {
    std::vector<std::vector<int>> unmet;
    std::vector<int> reach(brings_.size());
    work_ += std::ssize(demands_) + std::ssize(payers_);
    for (std::size_t demand = 0; demand < demands_.size(); ++demand) {
      if (met_[demand] > 0) continue;
      std::vector<int>& steps = unmet.emplace_back(demands_[demand]);
      work_ += std::ssize(steps);
      std::erase_if(steps, [&](int step) { return banned_[step]; });
      if (steps.empty()) return {kImpossible, {}};
      for (const int step : steps) ++reach[step];
    }
    if (unmet.empty()) return {};

    std::vector<double> slack = prices(reach);
    std::vector<double> rate(slack.size());
    for (std::size_t step = 0; step < rate.size(); ++step)
      rate[step] = slack[step] / std::max(reach[step], 1);
    Survey found;
    // First the least fair share of any of its steps, then whatever they can still bear.
    for (const std::vector<double>* limit : {&rate, &slack}) {
      for (const std::vector<int>& steps : unmet) {
        double toll = kImpossible;
        for (const int step : steps) toll = std::min(toll, (*limit)[step]);
        for (const int step : steps) slack[step] -= toll;
        found.bound += toll;
      }
    }
    found.choices = std::ranges::min(unmet, {}, &std::vector<int>::size);
    std::ranges::stable_sort(found.choices, {}, [&](int step) { return rate[step]; });
    return found;
  }

  void search(double spent) {
    const Survey found = survey();
    if (spent + found.bound >= best_.cost * kClearlyLess) return;
    if (found.choices.empty()) return keep(chosen_);
    for (const int step : found.choices) {
      if (work_ > kProofSearchLimit) {
        best_.exact = false;
        break;
      }
      chosen_.push_back(step);
      search(spent + choose(step, 1));
      choose(step, -1);
      chosen_.pop_back();
      banned_[step] = true;
    }
    for (const int step : found.choices) banned_[step] = false;
  }

  const Bill& bill_;
  std::vector<std::vector<int>> demands_;
  // For each step.
  std::vector<std::vector<int>> demands_on_;
  std::vector<std::vector<int>> brings_;
  std::vector<bool> banned_;
  std::vector<int> payers_;  ///< for each line: the chosen steps that bring it
  std::vector<int> met_;     ///< for each demand: the chosen steps in it
  std::vector<int> chosen_;
  Proof best_;
  std::int64_t work_ = 0;
};

}  // namespace

Proof cheapest_proof(const Bill& bill, std::vector<std::vector<int>> demands) {
  for (std::vector<int>& steps : demands) std::ranges::sort(steps);
  std::ranges::sort(demands);
  demands.erase(std::unique(demands.begin(), demands.end()), demands.end());
  // The bound is tighter when narrow demands take their tolls first.
  std::ranges::stable_sort(demands, {}, &std::vector<int>::size);
  return ProofSearch(bill, std::move(demands)).run();
}

}  // namespace riffle::host

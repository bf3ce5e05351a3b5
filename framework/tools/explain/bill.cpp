#include "explain/bill.hpp"

#include <algorithm>

namespace riffle::host {

Bill itemise(const LoggedItem& item) {
  const Problem& problem = item.problem;
  Bill bill;
  bill.lines.resize(item.steps.size());
  std::vector<int> line_of_filter(problem.filters.size(), RIFFLE_NONE);
  std::vector<int> line_of_feature(problem.features.size(), RIFFLE_NONE);
  for (int index = 0; index < std::ssize(item.steps); ++index) {
    const Step& step = item.steps[index];
    line_of_filter[step.filter] = index;
    std::vector<int>& needs = bill.needs.emplace_back();
    for (const int guard : problem.guards_of[step.filter]) needs.push_back(line_of_filter[guard]);

    double rest = step.cost;
    std::vector<int> unstated;
    for (const int feature : problem.features_of[step.filter]) {
      int& line = line_of_feature[feature];
      if (line == RIFFLE_NONE) {
        const std::optional<double> stated = problem.features[feature].stated_cost;
        line = std::ssize(bill.lines);
        bill.lines.push_back({stated.value_or(0), index, feature});
        rest = std::max(0.0, rest - stated.value_or(0));
        if (!stated) unstated.push_back(line);
      }
      needs.push_back(line);
    }

    double own = rest;
    if (!unstated.empty()) {
      // A filter in error may not have run at all, if the error was its feature's.
      const std::optional<double> stated = problem.filters[step.filter].stated_cost;
      const bool known = stated && (step.outcome != RIFFLE_ERROR || *stated == 0);
      own = known ? std::min(*stated, rest) : 0;
      bill.apportioned |= !known || unstated.size() > 1;
      for (const int line : unstated) bill.lines[line].cost = (rest - own) / std::ssize(unstated);
    }
    bill.lines[index] = {own, index, RIFFLE_NONE};
  }
  return bill;
}

}  // namespace riffle::host

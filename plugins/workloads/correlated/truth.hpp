// The /truth tables of the correlated stream: those of `synthetic`, and its costs and groups.
#pragma once

#include <cstdint>
#include <riffle/context.hpp>

#include "concept.hpp"

namespace riffle::correlated {

class Truth {
 public:
  Truth(const Context& context, std::int64_t first_change, std::int64_t items) {
    const auto table = [&](const char* name, const char* description,
                           std::vector<TableColumn> columns) {
      return context.table(
          {.name = name, .description = description, .columns = std::move(columns), .truth = true});
    };
    const TableColumn filter{"filter", "A row of /filters", "", true};
    table("varying", "The varying stage, from item up to stop",
          {{"stop", "The end of the stream", "", true}})
        .add(first_change, {static_cast<double>(items)});
    changes_ = table("changes", "Each change of a filter's selectivity",
                     {filter,
                      {"before", "The old selectivity"},
                      {"after", "The new selectivity"},
                      {"duration", "Always 0: changes are sudden", "items", true}});
    selectivity_ = table("selectivity", "Each selectivity at the start, and when it changes",
                         {filter, {"value", "Its true selectivity"}});
    cost_ = table("cost", "Each cost at the start, and when it changes",
                  {filter, {"value", "Its true cost", "cost"}});
    groups_ = table("groups", "Every filter's group, at the start and at each change",
                    {filter,
                     {"group", "The group's number", "", true},
                     {"agreement", "The chance that two filters of the group agree on an item"}});
  }

  /// `before` is null at the start.
  void log(std::int64_t item, const Concept* before, const Concept& now) const {
    for (int index = 0; index < std::ssize(now.cost); ++index) {
      const auto filter = static_cast<double>(index);
      const double s = now.selectivity[index];
      if (before == nullptr || before->selectivity[index] != s) {
        selectivity_.add(item, {filter, s});
        if (before != nullptr) changes_.add(item, {filter, before->selectivity[index], s, 0});
      }
      if (before == nullptr || before->cost[index] != now.cost[index]) {
        cost_.add(item, {filter, now.cost[index]});
      }
    }
    for (int group = 0; group < std::ssize(now.groups); ++group) {
      for (const int filter : now.groups[group].filters) {
        groups_.add(item, {static_cast<double>(filter), static_cast<double>(group),
                           now.groups[group].agreement});
      }
    }
  }

 private:
  Table changes_;
  Table selectivity_;
  Table cost_;
  Table groups_;
};

}  // namespace riffle::correlated

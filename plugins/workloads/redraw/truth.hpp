// The /truth tables of a redrawn stream: those of `synthetic`, and which rows were drawn.
#pragma once

#include "schedule.hpp"

namespace riffle::redraw {

class Truth {
 public:
  Truth(const Context& context, const Schedule& schedule, double least_change)
      : least_change_(least_change) {
    const auto table = [&](const char* name, const char* description,
                           std::vector<TableColumn> columns, bool detail = false) {
      return context.table({name, description, std::move(columns), detail, true});
    };
    const TableColumn filter{"filter", "A row of /filters", "", true};
    const Table varying = table("varying", "The varying stage, from item up to stop",
                                {{"stop", "The item of the last drift", "", true}});
    if (schedule.last_drift() > 0)
      varying.add(schedule.next_drift(0), {static_cast<double>(schedule.last_drift())});
    changes_ = table("changes", "Each change that a drift names, or of at least least_change",
                     {filter,
                      {"before", "The old selectivity"},
                      {"after", "The new selectivity"},
                      {"duration", "Always 0: changes are sudden", "items", true},
                      {"named", "1 if a drift names the filter; 0 if it moves along", "", true}});
    selectivity_ = table("selectivity", "Each selectivity at the start, and whenever it moves",
                         {filter, {"value", "Its true selectivity; NaN if it has no outcomes"}});
    weights_ = table("weights", "The weights at the start, and after each drift",
                     {{"effective_rows", "So many rows of equal weight would repeat as often"}});
    draws_ = table("draws", "Each item", {{"row", "Its item in the trace", "", true}}, true);
  }

  void log_start(const Concept& first) const {
    weights_.add(0, {first.effective_rows()});
    for (int filter = 0; filter < std::ssize(first.selectivities()); ++filter)
      selectivity_.add(0, {static_cast<double>(filter), first.selectivities()[filter]});
  }

  void log_drift(std::int64_t item, const Concept& old, const Concept& now,
                 const Targets& drifts) const {
    weights_.add(item, {now.effective_rows()});
    for (int filter = 0; filter < std::ssize(now.selectivities()); ++filter) {
      const double before = old.selectivities()[filter];
      const double after = now.selectivities()[filter];
      const double shift = std::abs(after - before);
      if (shift < kRounding || (std::isnan(before) && std::isnan(after))) continue;
      selectivity_.add(item, {static_cast<double>(filter), after});
      const bool named = drifts.contains(filter);
      // Nearly every filter moves a little, and a monitor is not to blame for missing that.
      if (shift >= (named ? 0 : least_change_))
        changes_.add(item, {static_cast<double>(filter), before, after, 0, named ? 1.0 : 0.0});
    }
  }

  void log_draw(std::int64_t item, std::int64_t row) const {
    draws_.add(item, {static_cast<double>(row)});
  }

 private:
  static constexpr double kRounding = 1e-9;

  double least_change_;
  Table changes_;
  Table selectivity_;
  Table weights_;
  Table draws_;
};

}  // namespace riffle::redraw

// When and how the true selectivities of the synthetic stream move.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <riffle/workload.hpp>
#include <string>
#include <vector>

namespace riffle::synthetic {

struct DriftParams {
  double changed = 0.3;
  std::string timing = "asynchronous";
  Range<double> span{1.0 / 3, 2.0 / 3};
  std::int64_t every = 200;
  std::string shape = "sudden";
  std::int64_t duration = 200;
  double shift = 0.5;
};

class Drift {
 public:
  Drift(const DriftParams& params, std::vector<double> start, std::int64_t items, Random random,
        const Context& context)
      : params_(params),
        periodic_(params.timing == "periodic"),
        gradual_(params.shape == "gradual"),
        duration_(params.shape == "sudden" ? 0 : params.duration),
        schedule_random_(random.fork()),
        mix_random_(random.fork()),
        now_(std::move(start)),
        target_(now_) {
    declare_tables(context);
    for (int filter = 0; filter < std::ssize(now_); ++filter) log_selectivity(settled_, 0, filter);

    const auto at = [&](double share) { return std::llround(share * static_cast<double>(items)); };
    const std::int64_t first = periodic_ ? std::min(params.every, items) : at(params.span.low);
    const std::int64_t stop = periodic_ ? items : at(params.span.high);
    stage_.add(first, {static_cast<double>(std::min(items, stop + duration_))});
    if (!periodic_)
      schedule(first, params.timing == "synchronous" ? 1 : std::max<std::int64_t>(stop - first, 1));
  }

  /// Moves to the next item, and returns whether any selectivity differs from the last item's.
  bool advance(std::int64_t item) {
    if (periodic_ && item > 0 && item % params_.every == 0) schedule(item, 1);
    while (!upcoming_.empty() && upcoming_.back().item == item) {
      begin(upcoming_.back());
      upcoming_.pop_back();
    }
    if (moving_.empty()) return false;

    const double mix = mix_random_.uniform();  // One draw, so an item comes from one concept.
    for (const Change& change : moving_) {
      const double progress =
          static_cast<double>(item - change.item + 1) / static_cast<double>(duration_ + 1);
      const double weight = gradual_ ? static_cast<double>(mix < progress) : progress;
      now_[change.filter] = std::lerp(change.before, target_[change.filter], weight);
      log_selectivity(item - change.item == duration_ ? settled_ : transitions_, item,
                      change.filter);
    }
    std::erase_if(moving_, [&](const Change& change) { return item - change.item == duration_; });
    return true;
  }

  const std::vector<double>& selectivities() const { return now_; }

 private:
  struct Change {
    std::int64_t item;
    int filter;
    double before = 0;
  };

  void declare_tables(const Context& context) {
    const TableColumn filter{"filter", "A row of /filters", "", true};
    const TableColumn value{"value", "Its true selectivity"};
    stage_ = context.table({.name = "varying",
                            .description = "The varying stage, from item up to stop",
                            .columns = {{"stop", "The first item of the stable stage", "", true}},
                            .truth = true});
    changes_ = context.table(
        {.name = "changes",
         .description = "Each change of a filter, at the item where it begins",
         .columns = {filter,
                     {"before", "The old selectivity"},
                     {"after", "The new selectivity"},
                     {"duration", "Items until it is complete; 0 if sudden", "items", true}},
         .truth = true});
    settled_ = context.table(
        {.name = "selectivity",
         .description = "Each selectivity at the start, and when a change is complete",
         .columns = {filter, value},
         .truth = true});
    if (duration_ == 0) return;
    transitions_ =
        context.table({.name = "transitions",
                       .description = "A selectivity at each item of an unfinished change",
                       .columns = {filter, value},
                       .detail = true,
                       .truth = true});
  }

  /// Picks the filters that change, each at one of `spread` items from `first`.
  void schedule(std::int64_t first, std::int64_t spread) {
    std::vector<int> filters(now_.size());
    std::iota(filters.begin(), filters.end(), 0);
    schedule_random_.shuffle(filters);
    filters.resize(std::llround(params_.changed * static_cast<double>(now_.size())));
    for (const int filter : filters)
      upcoming_.push_back({first + schedule_random_.below(spread), filter});
    std::ranges::sort(upcoming_, std::greater(),
                      [](const Change& change) { return std::pair(change.item, change.filter); });
  }

  void begin(Change change) {
    double& target = target_[change.filter];
    change.before = now_[change.filter];
    target = std::clamp(target > 0.5 ? target - params_.shift : target + params_.shift, 0.0,
                        1.0);  // section 6.1.1
    std::erase_if(moving_, [&](const Change& earlier) { return earlier.filter == change.filter; });
    if (target == change.before) return;
    changes_.add(change.item, {static_cast<double>(change.filter), change.before, target,
                               static_cast<double>(duration_)});
    moving_.push_back(change);
  }

  void log_selectivity(const Table& table, std::int64_t item, int filter) const {
    table.add(item, {static_cast<double>(filter), now_[filter]});
  }

  DriftParams params_;
  bool periodic_;
  bool gradual_;
  std::int64_t duration_;
  Random schedule_random_;
  Random mix_random_;
  std::vector<double> now_;
  std::vector<double> target_;
  std::vector<Change> upcoming_;  ///< the next one last
  std::vector<Change> moving_;
  Table stage_;
  Table changes_;
  Table settled_;
  Table transitions_;
};

}  // namespace riffle::synthetic

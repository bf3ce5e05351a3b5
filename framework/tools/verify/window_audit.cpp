#include "verify/window_audit.hpp"

#include <fmt/format.h>

namespace riffle::host {
namespace {

constexpr const char* kTable = "/windows";

}  // namespace

WindowAudit::WindowAudit(hid_t log)
    : starts_(log, kTable, "start"),
      stops_(log, kTable, "stop"),
      costs_(log, kTable, "cost"),
      parts_{{{log, kTable, "answer_cost"},
              {log, kTable, "probe_cost"},
              {log, kTable, "calibration_cost"}}},
      evaluations_(log, kTable, "evaluations"),
      probes_(log, kTable, "probes"),
      matches_(log, kTable, "matches"),
      errors_(log, kTable, "query_errors") {}

void WindowAudit::add(std::int64_t item, const std::vector<LoggedEvaluation>& made,
                      const DerivedItem& derived) {
  for (const LoggedEvaluation& evaluation : made) {
    tally_.cost_for[evaluation.purpose] += evaluation.cost;
    ++tally_.evaluations_for[evaluation.purpose];
  }
  tally_.matches += std::ssize(derived.matches);
  tally_.query_errors += std::ssize(derived.errors);
  if (stops_.done() || stops_.peek() > item + 1) return;
  check_next(&tally_);
  tally_ = {};
}

std::int64_t WindowAudit::finish() {
  while (!starts_.done()) check_next(nullptr);
  if (!starts_.is_whole()) throw Discrepancy(start_, "/windows lacks rows that were committed");
  return start_;
}

void WindowAudit::check_next(const Tally* items) {
  const std::int64_t stop = stops_.take();
  if (starts_.take() != start_ || stop <= start_)
    throw Discrepancy(start_, "a window should start here");
  const std::int64_t terms = evaluations_.peek();
  const auto require = [&](auto& column, auto sum, const char* of) {
    const auto logged = column.take();
    if (std::is_integral_v<decltype(logged)> ? logged == sum : costs_agree(logged, sum, terms))
      return;
    throw Discrepancy(
        start_, fmt::format("{} is {} for the window that starts here, but its {} add up to {}",
                            column.path(), logged, of, sum));
  };
  require(costs_, parts_[0].peek() + parts_[1].peek() + parts_[2].peek(), "parts");
  if (items != nullptr) {
    for (std::size_t purpose = 0; purpose < parts_.size(); ++purpose)
      require(parts_[purpose], items->cost_for[purpose], "items");
    require(evaluations_, items->evaluations(), "items");
    require(probes_, items->probes(), "items");
    require(matches_, items->matches, "items");
    require(errors_, items->query_errors, "items");
  } else {
    for (auto& part : parts_) part.take();
    evaluations_.take();
  }
  start_ = stop;
}

}  // namespace riffle::host

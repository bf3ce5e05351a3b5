#include "batch/flags.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "run/summary.hpp"

namespace riffle::host {
namespace {

/// So many errors in a row may be an outage.
constexpr std::int64_t kOutageStreak = 20;
/// A run escaped an outage if its longest streak is this many times shorter.
constexpr std::int64_t kCalmer = 4;
constexpr std::size_t kMostListed = 5;

struct FinishedRun {
  const RunResult* result;
  Flag* flag;
};
using Pair = std::vector<FinishedRun>;
using PairsBySeed = std::map<std::int64_t, Pair>;

/// An error can hide an answer but not change one, so the runs with the fewest are believed. Among
/// those, a majority is.
void flag_disagreements(Pair pair) {
  std::erase_if(pair, [](const FinishedRun& run) { return *run.flag != Flag::None; });
  if (pair.empty()) return;
  const auto errors = [](const FinishedRun& run) { return run.result->query_errors; };
  const double fewest = errors(std::ranges::min(pair, {}, errors));
  std::map<std::size_t, std::ptrdiff_t> votes;
  for (const FinishedRun& run : pair) votes[run.result->answers] += errors(run) == fewest ? 1 : 0;
  const std::ptrdiff_t voters = std::ranges::count(pair, fewest, errors);
  for (const FinishedRun& run : pair) {
    if (errors(run) > fewest) {
      *run.flag = Flag::MoreErrors;
    } else if (2 * votes[run.result->answers] <= voters) {
      *run.flag = Flag::OtherAnswers;
    }
  }
}

/// A stretch of bad cells gives a streak of errors too, but then the other runs bear it out.
bool had_outage(const RunResult& run, const Pair& pair, const PairsBySeed& setting,
                bool answers_vary) {
  const std::int64_t streak = run.failures.longest_streak();
  if (streak < kOutageStreak) return false;
  const auto calm = [&](const FinishedRun& other) {
    return kCalmer * other.result->failures.longest_streak() < streak &&
           other.result->answers != run.answers;
  };
  bool borne_out = false;
  bool doubted = pair.size() > 1 && !answers_vary;
  for (const auto& [seed, others] : setting) {
    if (answers_vary ? std::ranges::any_of(others, calm) : std::ranges::all_of(others, calm))
      return true;
    for (const FinishedRun& other : others) {
      borne_out = borne_out || (other.result != &run && other.result->answers == run.answers);
      doubted = doubted || *other.flag == Flag::DeadFilter;
    }
  }
  return doubted && !borne_out;
}

std::string failing_filters(const Results& results) {
  struct Total {
    FilterFailures sum;
    std::size_t runs = 0;
    std::size_t dead = 0;
  };
  std::map<std::string, Total> by_name;
  bool unnamed = false;
  for (const std::optional<RunResult>& result : results) {
    if (!result) continue;
    unnamed = unnamed || (result->failures.errors > 0 && result->failures.filters.empty());
    for (const FilterFailures& own : result->failures.filters) {
      Total& total = by_name[own.filter];
      total.sum.filter = own.filter;
      total.sum.calls += own.calls;
      total.sum.errors += own.errors;
      const bool dead = is_dead(own.errors, own.calls, result->items);
      if (total.sum.message.empty() || (dead && total.dead == 0)) total.sum.message = own.message;
      ++total.runs;
      total.dead += dead ? 1 : 0;
    }
  }
  std::vector<Total> totals;
  totals.reserve(by_name.size());
  for (const auto& [name, total] : by_name) totals.push_back(total);
  std::ranges::stable_sort(totals, std::greater(), [](const Total& total) {
    return std::pair{total.dead, total.sum.errors};
  });
  std::string text;
  for (const Total& total : std::span(totals).first(std::min(totals.size(), kMostListed))) {
    text += fmt::format("\n  \"{}\" failed on {} of {} calls in {}", total.sum.filter,
                        total.sum.errors, total.sum.calls, counted(total.runs, "run"));
    if (total.dead > 0) text += fmt::format(", and on every call in {}", total.dead);
    std::istringstream message(total.sum.message);
    for (std::string line; std::getline(message, line);) text += "\n    " + line;
  }
  if (totals.size() > kMostListed)
    text += "\n  and so did " + counted(totals.size() - kMostListed, "more filter");
  if (unnamed) text += "\n  some logs hold only windows, which do not say what failed";
  return text;
}

const char* reason_for(Flag flag) {
  switch (flag) {
    case Flag::DeadFilter: return "a filter failed on every call";
    case Flag::MoreErrors:
      return "more answers are in error than in a run of the same setting and seed";
    case Flag::OtherAnswers: return "the answers differ from others of the same setting and seed";
    default: return "a filter had an outage";
  }
}

}  // namespace

Flags flag_runs(const Plan& plan, const Results& results) {
  Flags flags(results.size(), Flag::None);
  std::map<std::pair<std::string_view, bool>, PairsBySeed> settings;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::optional<RunResult>& result = results[i];
    if (!result) continue;
    const Plan::Run& run = plan.runs()[i];
    const Plan::Setup& setup = plan.setups()[run.setup];
    settings[{setup.setting, setup.answers_vary}][run.seed].push_back({&*result, &flags[i]});
    if (result->has_dead_filter()) flags[i] = Flag::DeadFilter;
  }
  for (const auto& [key, setting] : settings) {
    const bool answers_vary = key.second;
    for (const auto& [seed, pair] : setting) {
      if (!answers_vary) flag_disagreements(pair);
      for (const FinishedRun& run : pair) {
        if (*run.flag == Flag::None && had_outage(*run.result, pair, setting, answers_vary))
          *run.flag = Flag::Outage;
      }
    }
  }
  return flags;
}

void warn_of_errors(const Plan& plan, const Results& results, const Flags& flags,
                    const WarningHandler& warn) {
  const auto has_errors = [](const auto& result) { return result && result->failures.errors > 0; };
  if (const std::size_t count = std::ranges::count_if(results, has_errors)) {
    warn(fmt::format("{} had errors; --redo-errors repeats such runs{}", counted(count, "run"),
                     failing_filters(results)));
  }
  for (const Flag flag : {Flag::DeadFilter, Flag::Outage, Flag::MoreErrors, Flag::OtherAnswers}) {
    std::size_t count = 0;
    std::string listed;
    for (std::size_t i = 0; i < flags.size(); ++i) {
      if (flags[i] == flag && ++count <= kMostListed)
        listed += "\n  " + plan.describe(plan.runs()[i]);
    }
    if (count > kMostListed) listed += fmt::format("\n  and {} more", count - kMostListed);
    if (count == 0) continue;
    warn(fmt::format("{} flagged, and left out of the costs, as {}:{}", counted(count, "run"),
                     reason_for(flag), listed));
  }
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace riffle::host

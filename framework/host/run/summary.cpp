#include "run/summary.hpp"

#include <cmath>

#include "run/promise_summary.hpp"
#include "support/figure.hpp"

namespace riffle::host {
namespace {

std::string line(std::string_view title, std::string_view text) {
  return fmt::format("  {:<14}{}\n", title, text);
}

std::string cost_lines(const PreparedRun& run) {
  const Tally& total = run.engine().ledger().total();
  const auto items = static_cast<double>(run.engine().ledger().items());
  std::string split = fmt::format("{}{} = {} answering + {} probing", figure(total.cost / items),
                                  run.costs_are_seconds() ? " s" : "",
                                  figure(total.cost_for[RIFFLE_FOR_ANSWER] / items),
                                  figure(total.cost_for[RIFFLE_FOR_PROBE] / items));
  if (total.evaluations_for[RIFFLE_FOR_CALIBRATION] > 0) {
    split +=
        fmt::format(" + {} calibration", figure(total.cost_for[RIFFLE_FOR_CALIBRATION] / items));
  }
  std::string text =
      line("cost an item", split) +
      line("evaluations", figure(static_cast<double>(total.evaluations()) / items) + " an item");
  const EveryFilterCost every = every_filter_cost(run);
  if (every.cost > 0 && !run.overload()) {  // what was shed is no saving
    const double saving =
        std::round(1000 * (1 - total.cost / every.cost)) / 10 + 0.0;  // never -0.0
    text += line("saving",
                 fmt::format("{}{:.1f}% over evaluating every filter ({} an item)",
                             every.exact ? "" : "about ", saving, figure(every.cost / items)));
  }
  return text;
}

std::string overload_lines(const OverloadTotals& total) {
  std::string text;
  if (total.warmup_items > 0) text += line("warm-up", fmt::format("{} items", total.warmup_items));
  if (total.windows == 0) return text + line("windows", "none");
  const char* unit = total.wall_clock ? " s" : "";
  const auto windows = static_cast<double>(total.windows);
  std::string timing = fmt::format("{}, using {}{} on average; {} late", total.windows,
                                   figure(total.used / windows), unit, total.late);
  if (total.late > 0) timing += fmt::format(", by at most {}{}", figure(total.worst_overrun), unit);
  const double share =
      static_cast<double>(total.shed) / static_cast<double>(std::max<std::int64_t>(total.items, 1));
  return text + line("windows", timing) +
         line("shed",
              fmt::format("{} of {} items ({:.1f}%)", total.shed, total.items, 100 * share));
}

std::string signal_line(const Engine& engine) {
  std::string text;
  for (const Strategist& strategist : engine.strategists()) {
    std::string counts;
    for (std::size_t kind = 0; kind < kSignalNames.size(); ++kind) {
      if (strategist.signals_raised[kind] == 0) continue;
      counts += fmt::format("{}{} {}", counts.empty() ? "" : ", ", strategist.signals_raised[kind],
                            kSignalNames[kind]);
    }
    if (counts.empty()) continue;
    const PluginUse& use = strategist.plugin.use();
    text += fmt::format("{}{}{}: {}", text.empty() ? "" : "; ", use.label,
                        use.shadow ? " (shadow)" : "", counts);
  }
  return line("signals", text.empty() ? "none" : text);
}

std::string error_lines(const PreparedRun& run) {
  constexpr int kMostNamed = 5;
  const Ledger& ledger = run.engine().ledger();
  std::string text;
  std::int64_t errors = 0;
  int failing = 0;
  for (int filter = 0; filter < run.problem().filter_count(); ++filter) {
    const OutcomeCounts& counts = ledger.counts(filter);
    errors += counts.errors;
    if (counts.errors == 0 || ++failing > kMostNamed) continue;
    text += fmt::format("{} in \"{}\", ", counts.errors, run.problem().filters[filter].name);
  }
  if (failing == 0) return "";
  if (failing > kMostNamed) text += fmt::format("some in {} more filters, ", failing - kMostNamed);
  return line("errors",
              fmt::format("{}leaving {} answers in error", text, ledger.total().query_errors)) +
         line("error share", error_share(errors, ledger.total().evaluations()) + " of evaluations");
}

}  // namespace

EveryFilterCost every_filter_cost(const PreparedRun& run) {
  const Problem& problem = run.problem();
  const Books& books = run.engine().books();
  const Ledger& ledger = run.engine().ledger();
  EveryFilterCost every;
  const auto charge = [&](std::optional<double> fixed_cost, double mean_paid, double runs) {
    every.cost += fixed_cost.value_or(mean_paid) * runs;
    every.exact = every.exact && fixed_cost;
  };
  // At best every batch is full. What was paid has its share of the overhead already.
  const auto with_overhead = [&](const Chargeable& spec) {
    if (!spec.stated_cost || !spec.calls || spec.calls->overhead == 0) return spec.stated_cost;
    const int batch = std::min(spec.calls->most_items(), run.experiment().in_flight);
    every.exact = every.exact && batch == 1;
    return std::optional(*spec.stated_cost + spec.calls->overhead / batch);
  };

  // The share of items on which a filter's guards all pass, taking them as independent.
  std::vector<double> unblocked(problem.filters.size(), -1);
  const auto share_unblocked = [&](const auto& self, int filter) -> double {
    if (unblocked[filter] >= 0) return unblocked[filter];
    double share = 1;
    for (const int guard : problem.guards_of[filter]) {
      const OutcomeCounts& seen = ledger.counts(guard);
      const auto runs = static_cast<double>(seen.observations + seen.errors);
      share *= self(self, guard) * (runs > 0 ? static_cast<double>(seen.passes) / runs
                                             : books.estimates.selectivity[guard]);
      every.exact = false;
    }
    return unblocked[filter] = share;
  };

  std::vector<double> feature_runs(problem.features.size());
  for (int filter = 0; filter < problem.filter_count(); ++filter) {
    const double runs = static_cast<double>(ledger.items() - books.inapplicable[filter]) *
                        share_unblocked(share_unblocked, filter);
    // Where its feature failed, it cost nothing.
    const bool spared = !problem.features_of[filter].empty() && ledger.counts(filter).errors > 0;
    charge(spared ? std::nullopt : with_overhead(problem.filters[filter]),
           books.estimates.own_cost.mean_paid(filter), runs);
    for (const int feature : problem.features_of[filter])
      feature_runs[feature] = std::max(feature_runs[feature], runs);
  }
  for (int feature = 0; feature < std::ssize(feature_runs); ++feature) {
    charge(with_overhead(problem.features[feature]),
           books.estimates.feature_cost.mean_paid(feature), feature_runs[feature]);
  }
  return every;
}

std::string error_share(std::int64_t errors, std::int64_t evaluations) {
  if (errors == 0) return "0%";
  if (errors == evaluations) return "100%";
  const double percent = 100 * static_cast<double>(errors) / static_cast<double>(evaluations);
  return percent < 0.1 ? "<0.1%" : fmt::format("{:.1f}%", std::min(percent, 99.9));
}

bool is_dead(std::int64_t errors, std::int64_t calls, std::int64_t items) {
  constexpr std::int64_t kFewestCalls = 5;
  return errors > 0 && errors == calls && calls >= std::min(kFewestCalls, items);
}

std::string call_lines(const PreparedRun& run) {
  const CallTotals& total = run.evaluator().dispatcher().totals();
  const std::optional<double>& budget = run.experiment().budget;
  std::string text;
  if (total.items > 0) {
    std::string counts =
        fmt::format("{} for {} evaluations", total.attempts, total.items - total.remembered);
    if (total.remembered > 0) counts += fmt::format("; {} more were remembered", total.remembered);
    text += line("calls", counts);
  }
  if (total.items > 0 || budget) {
    text += line("spent", figure(run.evaluator().till().spent()) +
                              (run.costs_are_seconds() ? " s" : "") +
                              (budget ? " of a budget of " + figure(*budget) : ""));
  }
  return text;
}

std::string progress_note(const PreparedRun& run) {
  const CallTotals& total = run.evaluator().dispatcher().totals();
  if (total.attempts == 0 && !run.experiment().budget) return "";
  return fmt::format("{} calls, {} errors, {}{} spent", total.attempts, total.errors,
                     figure(run.evaluator().till().spent()), run.costs_are_seconds() ? " s" : "");
}

std::string why_it_ended(Ending ending, const PreparedRun& run) {
  if (ending != Ending::OverBudget) return "interrupted";
  return fmt::format("stopped by its budget of {}", *run.experiment().budget);
}

void warn_of_dead_filters(const PreparedRun& run, const WarningHandler& warn) {
  const Ledger& ledger = run.engine().ledger();
  std::vector<std::string> dead;
  for (int filter = 0; filter < run.problem().filter_count(); ++filter) {
    const OutcomeCounts& counts = ledger.counts(filter);
    if (is_dead(counts.errors, counts.errors + counts.observations, ledger.items()))
      dead.push_back(run.problem().filters[filter].name);
  }
  if (dead.empty()) return;
  warn(fmt::format("\"{}\"{} failed on every call, so this run's cost compares with no other",
                   dead[0], dead.size() > 1 ? fmt::format(" and {} more", dead.size() - 1) : ""));
}

std::string summarise(const PreparedRun& run) {
  const Ledger& ledger = run.engine().ledger();
  std::string text =
      fmt::format("{}{}: {} items, {} filters, {} queries\n", run.experiment().strategy_name,
                  run.has_oracle() ? " (oracle)" : "", ledger.items(), run.problem().filter_count(),
                  run.problem().query_count());
  if (ledger.items() > 0) text += cost_lines(run);
  text += call_lines(run);
  if (const auto& overload = run.overload()) text += overload_lines(overload->totals());
  text += line("matches", std::to_string(ledger.total().matches));
  for (const auto& [title, rest] : promise_lines(run)) text += line(title, rest);
  text += error_lines(run) + signal_line(run.engine());
  return printable(text);
}

}  // namespace riffle::host

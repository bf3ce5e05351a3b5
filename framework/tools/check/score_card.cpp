#include "check/score_card.hpp"

#include <algorithm>

namespace riffle::host::check {
namespace {

constexpr int kSeeds = 3;
constexpr int kItems = 2400;
constexpr int kChangeAt = kItems / 2;
constexpr int kWarmup = 400;  // for shedders that train first; it does not count towards recall

/// Sums over the seeds.
struct Score {
  double cost = 0;
  double probe_cost = 0;
  double positives = 0;
  double matches = 0;
  double cpu_seconds = 0;
  double false_alarms = 0;
  double delay = 0;
  int detected = 0;

  void add(const Transcript& run) {
    cost += run.cost;
    matches += run.matches;
    probe_cost += run.probe_cost;
    positives +=
        static_cast<double>(run.positives.end() - std::ranges::lower_bound(run.positives, kWarmup));
    cpu_seconds += run.cpu_seconds;
    const auto first_true = std::ranges::lower_bound(run.alarms, kChangeAt);
    false_alarms += static_cast<double>(first_true - run.alarms.begin());
    if (first_true == run.alarms.end()) return;
    delay += static_cast<double>(*first_true - kChangeAt);
    ++detected;
  }
};

Score race(const Contestant& contestant, std::int64_t seed, const std::vector<std::string>& extra) {
  Score score;
  for (int i = 0; i < kSeeds; ++i) {
    std::vector<std::string> changes = extra;
    changes.insert(changes.end(),
                   {fmt::format("seed={}", seed + i), fmt::format("workload.items={}", kItems),
                    fmt::format("workload.change_at={}", kChangeAt)});
    score.add(contestant.run(changes));
  }
  return score;
}

struct CardColumn {
  const char* title;
  std::function<std::string(const Score&)> cell;
};

std::string for_an_item(double total) { return fmt::format("{:.1f}", total / (kSeeds * kItems)); }

std::vector<CardColumn> columns_for(int role, const Score& exact) {
  std::vector<CardColumn> columns;
  if (role == RIFFLE_SHEDDER) {
    columns.push_back(
        {"recall", [=](auto& s) { return fmt::format("{:.3f}", s.positives / exact.positives); }});
  } else {
    columns.push_back({"cost an item", [](auto& s) { return for_an_item(s.cost); }});
    columns.push_back({"of it probes", [](auto& s) { return for_an_item(s.probe_cost); }});
  }
  if (role == RIFFLE_GATE) {
    columns.back() = {"recall",
                      [=](auto& s) { return fmt::format("{:.3f}", s.matches / exact.matches); }};
  }
  if (role == RIFFLE_MONITOR) {
    columns.insert(
        columns.end(),
        {{"detected", [](auto& s) { return fmt::format("{} of {}", s.detected, kSeeds); }},
         {"delay",
          [](auto& s) {
            return s.detected > 0 ? fmt::format("{:.0f}", s.delay / s.detected) : "-";
          }},
         {"false alarms", [](auto& s) { return fmt::format("{:.1f}", s.false_alarms / kSeeds); }}});
  }
  columns.push_back({"CPU us an item", [](auto& s) { return for_an_item(s.cpu_seconds * 1e6); }});
  return columns;
}

}  // namespace

std::string score_card(int role, const std::vector<Contestant>& contestants, std::int64_t seed) {
  Score exact;
  std::vector<std::string> rules;
  if (role == RIFFLE_SHEDDER) {
    const auto warm_up = [](int items) { return fmt::format("overload.warmup={}", items); };
    exact = race(contestants.back(), seed, {warm_up(kItems)});
    rules = {warm_up(kWarmup)};
  }
  if (role == RIFFLE_GATE) exact = race(contestants.back(), seed, {"promise.recall=1"});
  const std::vector<CardColumn> columns = columns_for(role, exact);
  std::size_t width = 0;
  for (const Contestant& contestant : contestants) width = std::max(width, contestant.label.size());

  std::string card = fmt::format("Means of {} seeds; {} items, with a change at item {}.\n{:{}}",
                                 kSeeds, kItems, kChangeAt, "", width);
  for (const CardColumn& column : columns) card += fmt::format("  {}", column.title);
  for (const Contestant& contestant : contestants) {
    const Score score = race(contestant, seed, rules);
    card += fmt::format("\n{:{}}", contestant.label, width);
    for (const CardColumn& column : columns)
      card += fmt::format("  {:>{}}", column.cell(score), std::strlen(column.title));
  }
  return card;
}

}  // namespace riffle::host::check

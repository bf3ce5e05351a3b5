#include "check/trial.hpp"

#include <bit>
#include <cmath>
#include <ctime>
#include <riffle/random.hpp>

#include "run/prepared_run.hpp"

namespace riffle::host::check {
namespace {

class Scribe : public Sink {
 public:
  Scribe(Transcript& transcript, std::atomic<std::int64_t>& items_done)
      : transcript_(transcript), items_done_(items_done) {}

  void on_item(const ItemRecord& item) override {
    std::string& outcomes = transcript_.outcomes.emplace_back(transcript_.filters.size(), '-');
    for (const riffle_evaluation& evaluation : item.evaluations) {
      outcomes[evaluation.filter] = "FTE"[evaluation.outcome];
      note(item.index, evaluation.filter, evaluation.outcome, evaluation.purpose,
           costs_are_measured_ ? 0 : evaluation.cost);
      if (evaluation.purpose == RIFFLE_FOR_PROBE) transcript_.probe_cost += evaluation.cost;
    }
    transcript_.cost += item.cost;
    transcript_.matches += static_cast<double>(item.matches.size());
    if (!item.matches.empty()) transcript_.positives.push_back(item.index);
    ++items_done_;
  }

  void on_deadline(const DeadlineWindow& window, std::span<const ItemRecord> made) override {
    for (const ItemRecord& item : made) note(window.start, item.index);
  }

  void on_window(const Window& window) override {
    for (const double estimate : window.selectivity) note(window.stop - 1, estimate);
  }

  void on_decision(const Decision& decision) override {
    note(decision.item, std::hash<std::string_view>()(decision.kind), decision.filter,
         decision.statistic, decision.threshold, decision.value);
    const bool alarm = decision.kind == kSignalNames[RIFFLE_ALL_CHANGED] ||
                       decision.kind == kSignalNames[RIFFLE_CHANGED];
    if (alarm) transcript_.alarms.push_back(decision.item);
  }

  void on_table(const PluginTable& table) override { tables_.push_back(table); }

  void on_row(int id, std::int64_t item, std::span<const double> values) override {
    const PluginTable& table = tables_[id];
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!table.columns[i].measured) note(item, values[i]);
      // Such a test compares as false for ever, and nothing else would tell.
      if (std::isnan(values[i]) && table.path.ends_with("/tests")) {
        throw std::runtime_error(
            fmt::format("at item {} it made a test whose {} is NaN, so the test cannot fire", item,
                        table.columns[i].name));
      }
    }
  }

  void on_measured_cost() override { costs_are_measured_ = true; }

 private:
  template <class... Numbers>
  void note(std::int64_t item, Numbers... numbers) {
    std::uint64_t& hash = transcript_.fingerprints[item];
    for (const double number : {static_cast<double>(numbers)...})
      hash = Random(hash ^ std::bit_cast<std::uint64_t>(number)).bits();
  }

  Transcript& transcript_;
  std::atomic<std::int64_t>& items_done_;
  std::vector<PluginTable> tables_;
  bool costs_are_measured_ = false;
};

}  // namespace

Transcript run_trial(Node experiment, Registry& registry, std::atomic<std::int64_t>& items_done) {
  items_done = 0;
  std::optional<PreparedRun> run;
  try {
    run.emplace(resolve_experiment(std::move(experiment), {}, registry), [](const std::string&) {});
  } catch (const InputError& refusal) {
    throw NotRun(refusal.what());
  }
  Transcript transcript;
  const auto& columns = run->stream().columns().names();
  transcript.columns.assign(columns.begin(), columns.end());
  for (const Filter& filter : run->problem().filters) transcript.filters.push_back(filter.name);

  Scribe scribe(transcript, items_done);
  const std::clock_t began = std::clock();
  run->execute({&scribe}, false);
  transcript.cpu_seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  return transcript;
}

Node with(Node experiment, const std::vector<std::string>& assignments) {
  for (const std::string& assignment : assignments)
    apply_override(experiment, parse_override(assignment));
  return experiment;
}

}  // namespace riffle::host::check

#include "support/harness.hpp"

#include <riffle/workload.hpp>

#include "experiment/toml_reader.hpp"
#include "run/prepared_run.hpp"

namespace riffle::testing {
namespace {

class Scripted : public Workload {
 public:
  void declare(Declaration& plugin) override {
    plugin.param("outcomes", outcomes_, "T, F or E at each item, for each filter").required();
    plugin.param("items", items_, "Length of the stream");
  }

  void open(Setup& setup) override {
    for (std::size_t i = 0; i < outcomes_.size(); ++i) {
      setup.add_filter(
          {i < 26 ? std::string(1, static_cast<char>('a' + i)) : "f" + std::to_string(i), 1});
    }
  }

  Batch next(Context& /*context*/) override {
    if (std::exchange(sent_, true)) return Batch::end();
    return Batch(items_.value_or(std::ssize(outcomes_.at(0))));
  }

  Result evaluate(int filter, const Item& item) override {
    const std::string& script = outcomes_[filter];
    const char outcome = script.at(item.index() % script.size());
    return outcome == 'E' ? Result::error("scripted") : Result(outcome == 'T');
  }

 private:
  std::vector<std::string> outcomes_;
  std::optional<std::int64_t> items_;
  bool sent_ = false;
};

class Recorder : public host::Sink {
 public:
  Recorder(const host::PreparedRun& run, Recording& recording) : run_(run), recording_(recording) {}

  void on_item(const host::ItemRecord& item) override {
    RecordedItem& kept = recording_.items.emplace_back();
    kept.index = item.index;
    kept.cost = item.cost;
    kept.shed = item.shed;
    kept.matches.assign(item.matches.begin(), item.matches.end());
    kept.errors.assign(item.errors.begin(), item.errors.end());
    for (const riffle_evaluation& evaluation : item.evaluations) {
      kept.evaluations.emplace_back(evaluation);
      kept.choosers.push_back(label(evaluation.plugin));
    }
  }
  void on_deadline(const host::DeadlineWindow& window,
                   std::span<const host::ItemRecord> made) override {
    recording_.deadlines.push_back(window);
    for (const host::ItemRecord& item : made) recording_.order.push_back(item.index);
  }
  void on_window(const host::Window& window) override { recording_.windows.push_back(window); }
  void on_decision(const host::Decision& made) override {
    recording_.decisions.push_back({made.item,
                                    label(made.plugin),
                                    std::string(made.kind),
                                    made.filter,
                                    {made.statistic, made.threshold, made.value}});
  }
  void on_table(const host::PluginTable& table) override { tables_.push_back(table); }
  void on_row(int table, std::int64_t item, std::span<const double> values) override {
    auto& columns = recording_.tables[tables_[table].path];
    columns["item"].push_back(static_cast<double>(item));
    for (std::size_t i = 0; i < values.size(); ++i)
      columns[tables_[table].columns[i].name].push_back(values[i]);
  }

 private:
  std::string label(int plugin) const {
    return plugin == kNone ? "" : run_.plugins()[plugin].use().label;
  }

  const host::PreparedRun& run_;
  Recording& recording_;
  std::vector<host::PluginTable> tables_;
};

}  // namespace

std::vector<int> RecordedItem::filters(Purpose purpose) const {
  std::vector<int> found;
  for (const Evaluation& evaluation : evaluations) {
    if (evaluation.purpose == purpose) found.push_back(evaluation.filter);
  }
  return found;
}

std::vector<RecordedDecision> Recording::decisions_of(const std::string& kind) const {
  std::vector<RecordedDecision> found = decisions;
  std::erase_if(found, [&](const RecordedDecision& decision) { return decision.kind != kind; });
  return found;
}

double Recording::mean_cost(std::int64_t first, std::int64_t stop) const {
  if (stop < 0) stop = std::ssize(items);
  double total = 0;
  for (std::int64_t item = first; item < stop; ++item) total += items.at(item).cost;
  return total / static_cast<double>(stop - first);
}

std::vector<std::string> shipped(int role) {
  std::vector<std::string> names;
  host::Registry registry({}, RIFFLE_PLUGIN_DIR);
  for (const host::LoadedPlugin* plugin : registry.all()) {
    if (plugin->descriptor.role == role && !plugin->is_oracle()) names.emplace_back(plugin->name());
  }
  return names;
}

Recording run(const std::string& toml, const Plugins& plugins) {
  static const auto scripted = describe<Scripted>("scripted");
  host::Registry registry({}, RIFFLE_PLUGIN_DIR);
  registry.add(&scripted->raw);
  for (const auto& plugin : plugins) registry.add(&plugin->raw);

  Recording recording;
  host::PreparedRun prepared(
      host::resolve_experiment(host::parse_toml(toml, {"case.toml", "."}), {}, registry),
      [&](const std::string& warning) { recording.warnings.push_back(warning); });
  const host::Problem& problem = prepared.problem();
  for (const host::Filter& filter : problem.filters) recording.filters.push_back(filter.name);
  for (int query = 0; query < problem.query_count(); ++query) {
    recording.queries.emplace_back(problem.filters_of[query].begin(),
                                   problem.filters_of[query].end());
  }
  Recorder recorder(prepared, recording);
  prepared.execute({&recorder}, false);
  return recording;
}

std::string refusal(const std::string& toml, const Plugins& plugins) {
  try {
    run(toml, plugins);
  } catch (const host::InputError& error) {
    return error.what();
  }
  return "";
}

std::string failure(const std::string& toml, const Plugins& plugins) {
  try {
    run(toml, plugins);
  } catch (const host::InputError&) {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

}  // namespace riffle::testing

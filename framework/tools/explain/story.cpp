#include "explain/story.hpp"

#include <array>

#include "explain/proof.hpp"
#include "explain/settlement.hpp"
#include "run/stored_log.hpp"

namespace riffle::host {
namespace {

constexpr std::array kOutcomes{"false", "true", "error"};
constexpr std::array kPurposes{"answer", "probe", "calibration"};

Json if_known(double value) { return std::isfinite(value) ? Json(value) : Json(); }

class Teller {
 public:
  explicit Teller(const LoggedItem& item) : item_(item), problem_(item.problem) {}

  Json tell() {
    const char* status = item_.shed ? "shed" : "answered";
    story_ = {{"item", item_.index},
              {"strategy", item_.strategy},
              {"seed", item_.seed},
              {"status", item_.full ? status : "not logged"}};
    for (const char* key : {"cost", "queries", "matches", "errors", "evaluations", "decisions",
                            "proof", "window", "deadline"}) {
      story_[key] = nullptr;
    }
    story_["notes"] = Json::array();
    if (item_.run_status != "complete")
      note(fmt::format("The run did not complete: its status is {}.", item_.run_status));
    if (item_.window) tell_window(*item_.window);
    if (item_.deadline) tell_deadline(*item_.deadline);
    tell_decisions();
    if (!item_.full) {
      note(
          "The item's picks, outcomes, answers and cheapest proof need a full log. This one has "
          "log = \"windows\"; repeat it with `riffle run LOG -o FULL.h5 --set log=full`.");
    } else if (item_.shed) {
      story_["cost"] = 0.0;
    } else {
      tell_steps();
    }
    return std::move(story_);
  }

 private:
  void note(const std::string& text) { story_["notes"].push_back(text); }

  Json filter_names(std::span<const int> filters) const {
    Json names = Json::array();
    for (const int filter : filters) names.push_back(problem_.filters[filter].name);
    return names;
  }

  Json estimate_of(int filter) const {
    const LoggedEstimate& estimate = item_.estimates[filter];
    return {{"filter", problem_.filters[filter].name},
            {"selectivity", if_known(estimate.selectivity)},
            {"estimated_cost", if_known(estimate.cost)},
            {"estimated_at", estimate.after >= 0 ? Json(estimate.after) : Json()}};
  }

  void add_plugin(Json& entry, int plugin) const {
    entry["plugin"] = plugin != RIFFLE_NONE ? Json(item_.plugins[plugin].label) : Json();
    entry["role"] = plugin != RIFFLE_NONE ? Json(item_.plugins[plugin].role) : Json();
  }

  void tell_window(const LoggedWindow& window) {
    const auto items = static_cast<double>(window.items.size());
    Json filters = Json::array();
    for (int filter = 0; filter < problem_.filter_count(); ++filter) {
      if (window.observations.at(filter) == 0) continue;
      filters.push_back(estimate_of(filter));
      filters.back()["observations"] = window.observations[filter];
      filters.back()["passes"] = window.passes.at(filter);
    }
    story_["window"] = {{"start", window.items.start},
                        {"stop", window.items.stop},
                        {"cost", window.cost / items},
                        {"probe_cost", window.probe_cost / items},
                        {"evaluations", window.evaluations / items},
                        {"filters", std::move(filters)}};
    if (window.calibration_cost > 0 && !item_.steps.empty() &&
        item_.steps[0].purpose != RIFFLE_FOR_CALIBRATION) {
      note(
          "Calibration ended within this window, and the log shows its estimates only at the end.");
    }
  }

  void tell_deadline(const LoggedDeadline& window) {
    story_["deadline"] = {{"start", window.items.start},
                          {"stop", window.items.stop},
                          {"deadline", if_known(window.deadline)},
                          {"used", window.used},
                          {"answered", window.answered},
                          {"turn", item_.steps.empty() ? Json() : Json(window.turn + 1)}};
  }

  void tell_decisions() {
    Json& decisions = story_["decisions"] = Json::array();
    for (const LoggedDecision& decision : item_.decisions) {
      Json& entry = decisions.emplace_back();
      add_plugin(entry, decision.plugin);
      entry["shadow"] = item_.plugins[decision.plugin].shadow;
      entry["kind"] = decision.kind;
      entry["filter"] =
          decision.filter != RIFFLE_NONE ? Json(problem_.filters[decision.filter].name) : Json();
      entry["statistic"] = if_known(decision.statistic);
      entry["threshold"] = if_known(decision.threshold);
      entry["value"] = if_known(decision.value);
    }
  }

  Json tell_step(const Step& step, const Settled& settled, const Settlement& settlement) const {
    Json entry = estimate_of(step.filter);
    entry["purpose"] = kPurposes.at(step.purpose);
    add_plugin(entry, step.plugin);
    entry["outcome"] = kOutcomes.at(step.outcome);
    entry["cost"] = step.cost;
    entry["features"] = Json::object();
    entry["guards"] = filter_names(problem_.guards_of[step.filter]);
    entry["blocked"] = filter_names(settled.blocked);
    for (const char* answer : kOutcomes) entry["settled"][answer] = Json::array();
    for (const int query : settled.queries)
      entry["settled"][kOutcomes.at(settlement.answer[query])].push_back(
          problem_.queries[query].name);
    entry["open"] = settled.open;
    return entry;
  }

  void tell_steps() {
    const Settlement settlement = settle(item_);
    story_["queries"] = settlement.applicable;
    for (const auto& [key, answer] :
         {std::pair("matches", RIFFLE_TRUE), {"errors", RIFFLE_ERROR}}) {
      Json& names = story_[key] = Json::array();
      for (int query = 0; query < problem_.query_count(); ++query) {
        if (settlement.answer[query] == answer) names.push_back(problem_.queries[query].name);
      }
    }
    if (item_.unknown) {
      Json& names = story_["unknown"] = Json::array();
      for (const int query : *item_.unknown) names.push_back(problem_.queries[query].name);
    }
    double cost = 0;
    Json& steps = story_["evaluations"] = Json::array();
    for (std::size_t step = 0; step < item_.steps.size(); ++step) {
      steps.push_back(tell_step(item_.steps[step], settlement.by_step[step], settlement));
      cost += item_.steps[step].cost;
    }
    story_["cost"] = cost;
    const Bill bill = itemise(item_);
    tell_proof(bill, problem_.has_formulas ? cheapest_proof(bill, item_, settlement.answer)
                                           : cheapest_proof(bill, demands_of(item_, settlement)));
  }

  void tell_proof(const Bill& bill, const Proof& proof) {
    Json filters = Json::array();
    Json features = Json::array();
    std::array<double, kPurposes.size()> wasted{};
    for (std::size_t index = 0; index < bill.lines.size(); ++index) {
      const Bill::Line& line = bill.lines[index];
      const Step& step = item_.steps[line.step];
      const bool needed = proof.pays[index];
      Json& entry = story_["evaluations"][line.step];
      if (line.feature == RIFFLE_NONE) {
        entry["in_proof"] = needed;
        if (needed) filters.push_back(problem_.filters[step.filter].name);
      } else {
        entry["features"][problem_.features[line.feature].name] = line.cost;
        if (needed) features.push_back(problem_.features[line.feature].name);
      }
      if (!needed) wasted.at(step.purpose) += line.cost;
    }
    Json& told = story_["proof"] = {{"filters", std::move(filters)},
                                    {"features", std::move(features)},
                                    {"cost", proof.cost},
                                    {"exact", proof.exact && !bill.apportioned},
                                    {"at_least", proof.at_least},
                                    {"wasted", wasted[0] + wasted[1] + wasted[2]}};
    for (std::size_t purpose = 0; purpose < kPurposes.size(); ++purpose)
      told["wasted_by_purpose"][kPurposes.at(purpose)] = wasted.at(purpose);
    if (bill.apportioned) {
      note(
          "The log holds only the sum of a filter's cost and its features', and they are not "
          "stated. The features count for all of it, so the proof's cost is approximate.");
    }
  }

  const LoggedItem& item_;
  const Problem& problem_;
  Json story_;
};

}  // namespace

Json item_story(const std::filesystem::path& log, std::int64_t item) {
  const h5::Handle file = open_log(log);
  try {
    return Teller(read_item(file, item)).tell();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", log.string(), error.what()));
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{} is damaged ({}); copy it again, or repeat the run",
                                 log.string(), error.what()));
  }
}

}  // namespace riffle::host

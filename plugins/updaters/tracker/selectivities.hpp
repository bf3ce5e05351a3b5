// The forecast of each filter's next outcome: a belief about its selectivity, chosen by what its
// linked filters did in this item, read hopefully, and pulled towards its last outcome.
//
// Inside, a filter "passes" unless it has the outcome that cuts its queries short. So an error
// passes, and so does a false filter in an `or`.
#pragma once

#include <algorithm>
#include <array>
#include <common/decisive.hpp>
#include <riffle/strategy.hpp>
#include <vector>

#include "belief.hpp"
#include "outage.hpp"
#include "persistence.hpp"
#include "pool.hpp"
#include "screen.hpp"
#include "written_order.hpp"

namespace riffle::tracker {

struct Settings {
  double hazard = 2e-4;
  double optimism = 6;
  double confidence = 0.95;
  bool persistence = true;
  bool correlation = true;
};

class Selectivities {
 public:
  Selectivities(Run& run, const Settings& settings, const WrittenOrder& written)
      : run_(run),
        settings_(settings),
        written_(written),
        decisive_(common::decisive_outcomes(run)),
        filters_(run.filter_count()),
        persistence_(run.filter_count()),
        screen_(settings.correlation ? run.filter_count() : 0),
        pool_(settings.hazard) {
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      filters_[filter].alone = {starting_mass(filter), 0};
      filters_[filter].alone.summarise(settings_.optimism);
      const SelectivitySource source = run.selectivity_source(filter);
      filters_[filter].is_known = source != SelectivitySource::Default;
      if (filters_[filter].is_known && source != SelectivitySource::Calibration)
        filters_[filter].told = turned(filter, run.selectivity(filter));
    }
  }

  void begin_item() {
    const std::int64_t now = run_.items_seen();
    const std::int64_t turn = begun_++;
    if (turn % Pool::kEvery == Pool::kEvery - 1) pool_.revise_hazard();
    // Unobserved beliefs widen slowly, so they take turns.
    for (int filter = turn % kAgeEvery; filter < run_.filter_count(); filter += kAgeEvery) {
      if (Outage& outage = filters_[filter].outage; outage.may_have_ended(now))
        doubt(filter, kRecovery, turned(filter, outage.passed_before()));
      filters_[filter].each_belief([&](Belief& belief) {
        belief.age(now, pool_.hazard(), pool_.fresh(is_turned(filter)));
        belief.summarise(settings_.optimism);
      });
    }
    staying_ = persistence_.staying();
    told_[run_].clear();
    resume_item();
  }

  void resume_item() {
    for (Filter& state : filters_) {
      state.given = nullptr;
      state.cue = Cue::None;
    }
    for (const auto& [filter, partner, passed, cue] : told_[run_]) {
      Filter& state = filters_[filter];
      const auto link = std::ranges::find(state.links, partner, &Link::partner);
      if (link == state.links.end()) continue;
      state.given = &link->given[passed ? 1 : 0];
      state.cue = cue;
    }
    for (int filter = 0; filter < run_.filter_count(); ++filter) publish(filter);
  }

  /// A filter that never ran is taken to be like those that did.
  void revise_pool() {
    Grid sum{};
    int known = 0;
    for (int filter = 0; filter < run_.filter_count(); ++filter) {
      if (!filters_[filter].is_known) continue;
      ++known;
      for (int i = 0; i < kPoints; ++i)
        sum[is_turned(filter) ? kPoints - 1 - i : i] += filters_[filter].alone.mass(i);
    }
    if (known == 0) return;
    for (float& mass : sum) mass /= static_cast<float>(known);
    pool_.revise_fresh(sum, known);
    const Grid usual = blend(pool_.flat(), sum, known / (known + 2.0));
    std::array strangers{Belief(usual, run_.items_seen()),
                         Belief(mirrored(usual), run_.items_seen())};
    for (Belief& stranger : strangers) stranger.summarise(settings_.optimism);
    for (int filter = 0; filter < run_.filter_count(); ++filter) {
      Filter& state = filters_[filter];
      if (!state.is_known) state.alone = strangers[is_turned(filter) ? 1 : 0];
      state.read_at = -1;
    }
  }

  /// Of a filter that costs 1.
  Merit merit(int filter) const {
    const Filter& state = filters_[filter];
    if (!state.is_known) return {};
    const double decides = 1 - state.alone.mean();
    return {std::log(decides), state.alone.variance() / (decides * decides)};
  }

  void observe(int filter, Outcome outcome) {
    const bool passed = outcome != (is_turned(filter) ? Outcome::True : Outcome::False);
    Filter& state = filters_[filter];
    state.is_known = true;
    Belief& belief = state.belief();
    state.outage.observe(outcome == Outcome::Error, run_.items_seen(), belief.mean());
    const bool last = persistence_.last(filter);
    const double pull = persistence_.pull(filter, run_.item(), state.cue);
    const double error = static_cast<double>(passed) - forecast(belief.mean(), pull, last);
    if (settings_.persistence) {
      persistence_.observe(filter, run_.item(), state.cue, passed, belief.mean());
    }
    belief.age(run_.items_seen(), pool_.hazard(), pool_.fresh(is_turned(filter)));
    belief.observe(passed, last ? pull : 0, 1 - pull);
    belief.summarise(settings_.optimism);
    pool_.watched(run_.items_seen() - std::exchange(state.seen_at, run_.items_seen()));

    if (!settings_.correlation) return;
    tell_followers(filter, passed, passed == last ? Cue::Repeated : Cue::Flipped);
    if (belief.mean() > kNearlyAlways) return;
    const Screen::Finding found = screen_.observe(run_, filter, error);
    if (found.partner != kNone) findings_.emplace_back(filter, found);
  }

  void end_item() {
    for (const Evaluation evaluation : run_.evaluations()) report_change(evaluation.filter);
    for (const auto& [filter, found] : findings_) {
      if (link(filter, found.partner)) run_.decide("link", filter, found.evidence);
      link(found.partner, filter);
    }
    findings_.clear();
  }

  /// With that chance the filter has changed: to about `value`, if that is known.
  void doubt(int filter, double chance, double value) {
    const Grid fresh = std::isnan(value) ? pool_.fresh(is_turned(filter))
                                         : as_if_observed(turned(filter, value), kSignalledCount);
    filters_[filter].each_belief([&](Belief& belief) {
      belief.disturb(chance, fresh);
      belief.summarise(settings_.optimism);
    });
  }

 private:
  static constexpr double kNearlyAlways = 0.985;  ///< what passes so often is not worth a link
  static constexpr int kAgeEvery = 16;
  static constexpr std::size_t kMostLinks = 4;
  static constexpr double kLeastChange = 0.1;   ///< a smaller one is followed but not signalled
  static constexpr double kMistrust = 0.01;     ///< the chance that a starting selectivity is wrong
  static constexpr double kToldScatter = 0.03;  ///< of an outcome's variance
  static constexpr double kRecovery =
      0.8;  ///< the chance that an outage has ended, when it is time
  static constexpr double kWorthOfNews = 0.15;  ///< of a later item, against this one
  // How many observations each kind of knowledge is worth.
  static constexpr double kToldCount = 500;
  static constexpr double kSignalledCount = 30;
  static constexpr double kLinkedCount = 4;

  struct Link {
    int partner;
    std::int64_t used_at;
    std::array<Belief, 2> given;  ///< the partner's false, and its true
  };

  /// A link that came to hold in an item.
  struct Told {
    int filter;
    int partner;
    bool passed;
    Cue cue;
  };

  struct Filter {
    Belief* given = nullptr;  ///< the link's belief that holds in this item, if any
    Cue cue = Cue::None;
    double read_at = -1;  ///< the mean of the belief that `reading` is of
    double reading = 0;
    double told = kUnknown;
    Belief alone;  ///< when no linked filter has run
    std::vector<Link> links;
    std::vector<int> followers;  ///< the filters that have a link to this one
    std::int64_t seen_at = 0;
    Outage outage;
    std::int64_t reported_at = -1;
    bool reported_rise = false;
    bool is_known = false;  ///< it has run, or its selectivity was given

    Belief& belief() { return given != nullptr ? *given : alone; }
    template <class Visit>
    void each_belief(Visit visit) {
      visit(alone);
      for (Link& link : links) std::ranges::for_each(link.given, visit);
    }
  };

  static double forecast(double selectivity, double pull, bool last) {
    return std::clamp(selectivity + pull * (static_cast<double>(last) - selectivity), 0.0, 1.0);
  }

  /// Whether it passes by being false.
  bool is_turned(int filter) const { return decisive_[filter] > 0; }
  /// From a selectivity to the chance of passing, or back.
  double turned(int filter, double chance) const { return is_turned(filter) ? 1 - chance : chance; }

  Grid starting_mass(int filter) const {
    const double told = turned(filter, run_.selectivity(filter));
    switch (run_.selectivity_source(filter)) {
      case SelectivitySource::Default: return pool_.flat();
      case SelectivitySource::Calibration:
        return blend(as_if_observed(told, static_cast<double>(run_.calibration_items())),
                     pool_.flat(), kMistrust);
      default: return blend(as_if_observed(told, kToldCount), pool_.flat(), kMistrust);
    }
  }

  double read(int filter) {
    Filter& state = filters_[filter];
    // Where either outcome may be the one to hope for, it gives the mean.
    const double caution = 1 + std::abs(decisive_[filter]) * (written_.caution(filter) - 1);
    const double reading = state.belief().reading(caution);
    if (std::isnan(state.told)) return reading;
    // What was told stands until the belief has moved further than chance would take it.
    const double gap = reading - state.told;
    const double chance = kToldScatter * state.told * (1 - state.told) + 1e-9;
    return state.told + gap * gap * gap / (gap * gap + chance);
  }

  void publish(int filter) {
    Filter& state = filters_[filter];
    if (const double mean = state.belief().mean(); std::exchange(state.read_at, mean) != mean)
      state.reading = read(filter);
    const double pull = persistence_.pull(filter, run_.item(), state.cue);
    double passes = forecast(state.reading, pull, persistence_.last(filter));
    if (staying_ > 0) {
      // Where outcomes last, one that decides is also good news for the next items.
      const double next = std::min(passes, state.reading * (1 - staying_));
      const double gain = kWorthOfNews * (1 - passes) * staying_ / (1 - staying_);
      passes = (passes + gain * next) / (1 + gain);
    }
    const double value = turned(filter, passes);
    if (value != run_.selectivity(filter)) run_.track_selectivity(filter, value);
  }

  void tell_followers(int partner, bool passed, Cue cue) {
    for (const int filter : filters_[partner].followers) {
      if (!run_.is_pending(filter)) continue;
      Filter& state = filters_[filter];
      Link& link = *std::ranges::find(state.links, partner, &Link::partner);
      Belief& given = link.given[passed ? 1 : 0];
      const auto news = [&](const Belief& belief) {
        return std::abs(belief.mean() - state.alone.mean());
      };
      if (state.given != nullptr && news(given) <= news(*state.given)) continue;
      link.used_at = run_.items_seen();
      state.given = &given;
      state.cue = cue;
      told_[run_].push_back({filter, partner, passed, cue});
      publish(filter);
    }
  }

  /// Returns whether the link is new.
  bool link(int filter, int partner) {
    Filter& state = filters_[filter];
    if (std::ranges::find(state.links, partner, &Link::partner) != state.links.end()) return false;
    if (state.links.size() == kMostLinks) {
      const auto idle = std::ranges::min_element(state.links, {}, &Link::used_at);
      std::erase(filters_[idle->partner].followers, filter);
      state.links.erase(idle);
    }
    // What was learned so far mixes the cases that are now told apart.
    state.alone = {as_if_observed(state.alone.mean(), kLinkedCount), run_.items_seen()};
    state.alone.summarise(settings_.optimism);
    state.links.push_back({partner, run_.items_seen(), {state.alone, state.alone}});
    filters_[partner].followers.push_back(filter);
    screen_.forget(filter);
    return true;
  }

  void report_change(int filter) {
    Filter& state = filters_[filter];
    Belief& belief = state.belief();
    if (belief.chance_of_any_change() < settings_.confidence) return;
    const double chance = belief.chance_of_change(kLeastChange);
    const double shift = belief.mean() - belief.former();
    if (chance <= settings_.confidence) {
      if (std::abs(shift) < kLeastChange / 2) belief.accept_change();
      return;
    }
    // Another of its beliefs may have met this change first, and a slow change comes in steps.
    const std::int64_t now = run_.items_seen();
    const bool known = state.reported_at > belief.steady_at() ||
                       (state.reported_at >= 0 && now - state.reported_at <= run_.window() &&
                        state.reported_rise == (shift > 0));
    belief.accept_change();
    if (known) return;
    state.reported_at = now;
    state.reported_rise = shift > 0;
    pool_.changed();
    run_.signal(SignalKind::Changed, filter,
                {chance, settings_.confidence, turned(filter, std::min(belief.mean(), 1.0))});
    state.each_belief([&](Belief& other) {
      if (&other != &belief) other.disturb(0.5, pool_.fresh(is_turned(filter)));
    });
  }

  Run& run_;
  Settings settings_;
  const WrittenOrder& written_;
  std::vector<double> decisive_;
  std::vector<Filter> filters_;
  Persistence persistence_;
  Screen screen_;
  std::vector<std::pair<int, Screen::Finding>> findings_;
  Pool pool_;
  PerItem<std::vector<Told>> told_;
  std::int64_t begun_ = 0;
  double staying_ = 0;
};

}  // namespace riffle::tracker

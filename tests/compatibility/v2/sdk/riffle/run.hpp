// The one argument of a strategy's hooks: read-only views of the host's books, and the few things
// that a strategy may do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "riffle/context.hpp"
#include "riffle/formula.hpp"

namespace riffle {

enum class Purpose : std::uint8_t {
  Answer = RIFFLE_FOR_ANSWER,
  Probe = RIFFLE_FOR_PROBE,
  Calibration = RIFFLE_FOR_CALIBRATION
};

struct Evaluation {
  explicit Evaluation(const riffle_evaluation& raw)
      : filter(raw.filter),
        outcome(static_cast<Outcome>(raw.outcome)),
        purpose(static_cast<Purpose>(raw.purpose)),
        cost(raw.cost),
        own_cost(raw.own_cost) {}

  bool passed() const { return outcome == Outcome::True; }
  /// True or false. An error says nothing about the selectivity.
  bool observed() const { return outcome != Outcome::Error; }

  int filter;
  Outcome outcome;
  Purpose purpose;
  double cost;      ///< with the features that it was the first to need
  double own_cost;  ///< without them
};

enum class SignalKind : std::uint8_t {
  AllChanged = RIFFLE_ALL_CHANGED,
  Changed = RIFFLE_CHANGED,
  Suspect = RIFFLE_SUSPECT,
  Cleared = RIFFLE_CLEARED
};

/// The grounds for a signal or a decision. All of it is logged, and any of it may be left out.
struct Evidence {
  double statistic = kUnknown;
  double threshold = kUnknown;
  double value = kUnknown;  ///< in a signal, the selectivity that the sender now believes in
};

struct Signal {
  explicit Signal(const riffle_signal& raw)
      : kind(static_cast<SignalKind>(raw.kind)),
        filter(raw.filter),
        evidence{raw.statistic, raw.threshold, raw.estimate} {}

  SignalKind kind;
  int filter;
  Evidence evidence;
};

enum class SelectivitySource : std::uint8_t {
  Default = RIFFLE_FROM_DEFAULT,
  Workload = RIFFLE_FROM_WORKLOAD,
  Calibration = RIFFLE_FROM_CALIBRATION,
  Experiment = RIFFLE_FROM_EXPERIMENT
};

/// An array of the host's C structs, seen as their C++ counterparts. Valid during the hook.
template <class View, class Raw>
class Records {
 public:
  struct Iterator {
    const Raw* at;
    View operator*() const { return View(*at); }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
  };

  Records(const Raw* data, int count) : data_(data), count_(count) {}
  Iterator begin() const { return {data_}; }
  Iterator end() const { return {data_ + count_}; }
  View operator[](int index) const { return View(data_[index]); }
  int size() const { return count_; }
  bool empty() const { return count_ == 0; }

 private:
  const Raw* data_;
  int count_;
};

class Run : public FieldContext {
 public:
  class ReadyFilters;

  explicit Run(const riffle_host* host)
      : FieldContext(host),
        strategy_(&service<riffle_strategy_service>(RIFFLE_STRATEGY_SERVICE)),
        state_(strategy_->state) {}

  // ---- The problem

  int filter_count() const { return state_->filter_count; }
  int query_count() const { return state_->query_count; }
  int feature_count() const { return state_->feature_count; }
  /// The experiment's window, in items.
  std::int64_t window() const { return state_->window; }
  const char* filter_name(int filter) const { return state_->filter_names[filter]; }
  const char* query_name(int query) const { return state_->query_names[query]; }
  const char* feature_name(int feature) const { return state_->feature_names[feature]; }
  std::span<const int> queries_of(int filter) const { return list(state_->queries_of, filter); }
  /// As written, with each guard before what it guards.
  std::span<const int> filters_of(int query) const { return list(state_->filters_of, query); }
  std::span<const int> guards_of(int filter) const { return list(state_->guards_of, filter); }
  std::span<const int> features_of(int filter) const { return list(state_->features_of, filter); }
  /// Whether some query is more than a conjunction.
  bool has_formulas() const {
    return state_->size > offsetof(riffle_state, has_formulas) && state_->has_formulas != 0;
  }
  /// The query as a tree, each group before its parts.
  std::span<const Term> terms_of(int query) const {
    const Term* root = state_->terms + state_->first_term[query];
    return {root, static_cast<std::size_t>(root->size)};
  }

  // ---- The estimates

  double selectivity(int filter) const { return state_->selectivity[filter]; }
  /// What the filter would still cost for this item: its own cost and its unpaid features'.
  double cost(int filter) const {
    double total = own_cost(filter);
    if (feature_count() == 0) return total;
    for (const int feature : features_of(filter)) {
      if (!feature_paid(feature)) total += feature_cost(feature);
    }
    return total;
  }
  /// The stated cost, or else the mean of what was paid, until the updater sets it.
  double own_cost(int filter) const { return state_->own_cost[filter]; }
  double feature_cost(int feature) const { return state_->feature_cost[feature]; }
  bool cost_is_stated(int filter) const { return state_->cost_is_stated[filter] != 0; }
  bool feature_cost_is_stated(int feature) const {
    return state_->feature_cost_is_stated[feature] != 0;
  }
  /// Whether some cost so far was a time on the clock, in seconds.
  bool costs_are_measured() const { return state_->costs_are_measured != 0; }
  SelectivitySource selectivity_source(int filter) const {
    return static_cast<SelectivitySource>(state_->selectivity_source[filter]);
  }
  std::int64_t calibration_items() const { return state_->calibration_items; }
  /// Rises whenever an estimate is revised, so that a plan can be cached.
  std::uint64_t estimates_version() const { return state_->estimates_version; }
  /// Whether the updater is collecting samples, so that orders and costs are not the usual ones.
  bool updating() const { return state_->updating != 0; }

  // ---- The current item and its residual graph

  /// Its index in the stream.
  std::int64_t item() const { return state_->item; }
  /// How many items the strategy has seen to their end. Calibration items are not among them.
  std::int64_t items_seen() const { return state_->items_seen; }
  /// The most items that are at work at once.
  int in_flight() const {
    return state_->size > offsetof(riffle_state, slot) ? state_->in_flight : 1;
  }
  /// A number below in_flight() that no other item in flight has.
  int slot() const { return state_->size > offsetof(riffle_state, slot) ? state_->slot : 0; }
  Outcome outcome(int filter) const { return static_cast<Outcome>(state_->outcome[filter]); }
  Outcome answer(int query) const { return static_cast<Outcome>(state_->answer[query]); }
  bool is_open(int query) const { return answer(query) == Outcome::Pending; }
  /// Neither evaluated nor blocked: it may be probed.
  bool is_pending(int filter) const { return outcome(filter) == Outcome::Pending; }
  /// Pending, in an open query, and with all its guards true: it may be picked.
  bool is_ready(int filter) const {
    return open_queries(filter) > 0 && is_pending(filter) && state_->unmet_guards[filter] == 0;
  }
  /// The ready filters, ascending.
  ReadyFilters ready() const;
  /// E^T of a pending filter: its edges to open queries.
  int open_queries(int filter) const { return state_->open_queries[filter]; }
  /// E^F of a pending filter: all remaining edges of those queries.
  int open_edges(int filter) const {
    if (state_->open_edges == nullptr) [[unlikely]]
      throw std::logic_error("it calls open_edges(), but declares ignores_open_edges");
    return state_->open_edges[filter];
  }
  /// The remaining edges of an open query.
  int pending_filters(int query) const { return state_->pending_filters[query]; }
  /// What is left of an open query, as a tree of the terms that can still change it. Valid until
  /// the next call.
  std::span<const Term> remainder(int query) const {
    residue_.assign(terms_of(query), [&](int filter) { return outcome(filter); });
    residue_.write(remainder_);
    return remainder_;
  }
  /// An open query's answer if a pending filter were true, or false. Pending if it would stay open.
  Outcome answer_if(int query, int filter, bool passed) const {
    const Outcome supposed = passed ? Outcome::True : Outcome::False;
    return residue_.assign(terms_of(query),
                           [&](int each) { return each == filter ? supposed : outcome(each); });
  }
  bool feature_paid(int feature) const { return state_->feature_paid[feature] != 0; }
  /// What a paid feature cost for this item.
  double feature_payment(int feature) const { return state_->feature_payment[feature]; }
  /// So far, in the order made.
  Records<Evaluation, riffle_evaluation> evaluations() const {
    return {state_->evaluations, state_->evaluation_count};
  }
  double item_cost() const { return state_->item_cost; }
  /// Raised so far during this item, shadows' aside. Raising another invalidates the view.
  Records<Signal, riffle_signal> signals() const { return {state_->signals, state_->signal_count}; }

  // ---- Signals, decisions and metrics

  void signal(SignalKind kind, int filter = kNone, Evidence evidence = {}) const {
    const riffle_signal raw{static_cast<std::int32_t>(kind), filter, evidence.statistic,
                            evidence.threshold, evidence.value};
    strategy_->signal(strategy_->context, &raw);
  }
  /// Logs a decision of the plugin's own kind, such as "reorder".
  void decide(const char* kind, int filter = kNone, Evidence evidence = {}) const {
    strategy_->decide(strategy_->context, kind, filter, evidence.statistic, evidence.threshold,
                      evidence.value);
  }
  /// Logs one test, whether it alarms or not, and returns whether it exceeds the threshold.
  bool test(double statistic, double threshold, int filter = kNone) {
    if (!tests_) {
      tests_ = table({.name = "tests",
                      .description = "Every test made; it fails when statistic > threshold",
                      .columns = {{"filter", "The filter tested, or -1 for all", "", true},
                                  {"statistic", "The test's statistic"},
                                  {"threshold", "What it was compared with"}},
                      .detail = true});
    }
    tests_.add(item(), {static_cast<double>(filter), statistic, threshold});
    return statistic > threshold;
  }
  /// Logs a named number at this item, in a full log. For anything more, use table().
  void metric(std::string_view name, double value) {
    for (const auto& [known, series] : metrics_) {
      if (known == name) return series.add(item(), {value});
    }
    const std::string title(name);
    metrics_.emplace_back(title, table({.name = title,
                                        .description = "The metric " + title,
                                        .columns = {{"value", title}},
                                        .detail = true}));
    metrics_.back().second.add(item(), {value});
  }

  // ---- For the updater alone

  /// Revises an estimate, as a logged decision.
  void set_selectivity(int filter, double value) const {
    strategy_->set_selectivity(strategy_->context, filter, value, 1);
  }
  void set_cost(int filter, double value) const {
    strategy_->set_cost(strategy_->context, filter, value, 1);
  }
  /// Revises an estimate that moves with every outcome. Only /windows shows it.
  void track_selectivity(int filter, double value) const {
    strategy_->set_selectivity(strategy_->context, filter, value, 0);
  }
  void track_cost(int filter, double value) const {
    strategy_->set_cost(strategy_->context, filter, value, 0);
  }
  void track_feature_cost(int feature, double value) const {
    strategy_->set_feature_cost(strategy_->context, feature, value);
  }
  void set_updating(bool updating) const {
    strategy_->set_updating(strategy_->context, updating ? 1 : 0);
  }

  // ---- For a gate alone

  double promised_recall() { return promise().recall; }
  double promised_confidence() { return promise().confidence; }
  /// Whether all queries share one account.
  bool is_pooled() { return promise().pooled != 0; }
  /// As of the items that have ended.
  riffle_account account(int query) {
    const riffle_account* found = promise().account(promise().context, query);
    return found != nullptr ? *found : riffle_account{};
  }
  /// In item_ends: the chance with which the query was answered, so 1 unless one was granted.
  double granted(int query) { return promise().granted(promise().context, query); }

  // ---- For a declared oracle alone

  struct Peek {
    Outcome outcome;
    double own_cost;
  };

  bool knows_truth() { return oracle().knows_truth != 0; }
  /// At this item; kUnknown where the workload does not know.
  double true_selectivity(int filter) {
    return oracle().true_selectivity(oracle().context, filter);
  }
  /// What evaluating the filter on this item would give, for free.
  Peek peek(int filter) {
    double cost = 0;
    const std::int32_t outcome = oracle().peek(oracle().context, filter, &cost);
    return {static_cast<Outcome>(outcome), cost};
  }

  /// The same books as plain arrays, for vectorised loops.
  const riffle_state& state() const { return *state_; }

 private:
  static std::span<const int> list(const riffle_lists& lists, int index) {
    return {lists.values + lists.offsets[index], lists.values + lists.offsets[index + 1]};
  }
  const riffle_oracle_service& oracle() {
    if (oracle_ == nullptr) oracle_ = &service<riffle_oracle_service>(RIFFLE_ORACLE_SERVICE);
    return *oracle_;
  }
  const riffle_promise_service& promise() {
    if (promise_ == nullptr) promise_ = &service<riffle_promise_service>(RIFFLE_PROMISE_SERVICE);
    return *promise_;
  }

  const riffle_strategy_service* strategy_;
  const riffle_state* state_;
  const riffle_oracle_service* oracle_ = nullptr;
  const riffle_promise_service* promise_ = nullptr;
  mutable Residue residue_;
  mutable std::vector<Term> remainder_;
  Table tests_;
  std::vector<std::pair<std::string, Table>> metrics_;
};

class Run::ReadyFilters {
 public:
  struct Iterator {
    const Run* run;
    int filter;
    int operator*() const { return filter; }
    void operator++() {
      ++filter;
      while (filter < run->filter_count() && !run->is_ready(filter)) ++filter;
    }
    bool operator==(const Iterator&) const = default;
  };

  explicit ReadyFilters(const Run* run) : run_(run) {}
  Iterator begin() const {
    Iterator first{run_, -1};
    ++first;
    return first;
  }
  Iterator end() const { return {run_, run_->filter_count()}; }

  /// The ready filter with the least score. Ties go to the lowest index.
  template <class Score>
  int least(Score score) const {
    int best = kNone;
    double best_score = 0;
    for (const int filter : *this) {
      const double value = score(filter);
      if (best == kNone || value < best_score) {
        best = filter;
        best_score = value;
      }
    }
    return best;
  }

 private:
  const Run* run_;
};

inline Run::ReadyFilters Run::ready() const { return ReadyFilters(this); }

}  // namespace riffle

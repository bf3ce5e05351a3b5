// FilAda's update: answer the next items with filters drawn at random, each weighted by the samples
// that it still lacks, so that every sample also does some of the answering.
#include <algorithm>
#include <common/sampling_updater.hpp>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace {

/// Whole weights that change one at a time. It draws what Random::weighted would.
class Urn {
 public:
  void empty(int size) {
    weights_.assign(size, 0);
    blocks_.assign(size / kBlock + 1, 0);
    total_ = 0;
  }

  void set(int index, int weight) {
    const int rise = weight - std::exchange(weights_[index], weight);
    blocks_[index / kBlock] += rise;
    total_ += rise;
  }

  int draw(riffle::Random& random) const {
    auto left = static_cast<std::int64_t>(random.uniform() * static_cast<double>(total_));
    if (total_ == 0) return riffle::kNone;
    left = std::min(left, total_ - 1);
    int index = 0;
    for (; left >= blocks_[index / kBlock]; index += kBlock) left -= blocks_[index / kBlock];
    for (; left >= weights_[index]; ++index) left -= weights_[index];
    return index;
  }

 private:
  static constexpr int kBlock = 128;

  std::vector<int> weights_;
  std::vector<std::int64_t> blocks_;  ///< their sums
  std::int64_t total_ = 0;
};

class Resample : public riffle::common::SamplingUpdater {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Collects new samples by answering items in a weighted random order";
    plugin.citation = "Xie, Zhang, Li and Zhou, IEEE TKDE 2016, section 4.2";
    plugin.interleaves = true;
    declare_sampling(plugin);
    plugin.param("updated_order", updated_order_, "What picks once only updated filters are ready")
        .one_of({"orderer", "random"});
  }

  void start(riffle::Run& run) override {
    SamplingUpdater::start(run);
    is_guard_.assign(run.filter_count(), false);
    for (int filter = 0; filter < run.filter_count(); ++filter) {
      for (const int guard : run.guards_of(filter)) is_guard_[guard] = has_guards_ = true;
    }
  }

  void item_begins(riffle::Run& /*run*/) override { in_step_ = false; }
  void item_resumes(riffle::Run& run) override { item_begins(run); }

  void outcome_arrives(riffle::Run& run, const riffle::Evaluation& evaluation) override {
    SamplingUpdater::outcome_arrives(run, evaluation);
    if (!in_step_) return;
    weigh(run, evaluation.filter);
    // In a conjunction that stays open, only a guard's outcome changes what else is ready.
    const bool any_may_change = run.has_formulas() || is_guard_[evaluation.filter];
    for (const int query : run.queries_of(evaluation.filter)) {
      if (answers_[query] != RIFFLE_PENDING || (run.is_open(query) && !any_may_change)) continue;
      answers_[query] = run.state().answer[query];
      for (const int filter : run.filters_of(query)) {
        if (any_may_change || run.open_queries(filter) == 0) weigh(run, filter);
      }
    }
  }

  int pick(riffle::Run& run) override {
    if (wanted().empty()) return riffle::kNone;
    if (!std::exchange(in_step_, true)) {
      answers_.assign(run.state().answer, run.state().answer + run.query_count());
      urn_.empty(run.filter_count());
      for (const int filter : wanted()) weigh(run, filter);
    }
    if (const int drawn = urn_.draw(run.random()); drawn != riffle::kNone) return drawn;

    // Left to the orderer, a guard might never run before its filter's queries are decided. The
    // draw is even, or a filter whose guard stays false would crowd out those nearly updated.
    guards_.clear();
    for (const int filter : has_guards_ ? wanted() : std::span<const int>()) {
      if (!run.is_pending(filter) || run.open_queries(filter) == 0) continue;
      if (const int guard = ready_guard(run, filter); guard != riffle::kNone)
        guards_.push_back(guard);
    }
    if (!guards_.empty()) return guards_[run.random().below(guards_.size())];

    if (updated_order_ == "orderer") return riffle::kNone;
    return run.ready().least([&](int /*filter*/) { return run.random().uniform(); });
  }

 private:
  void weigh(const riffle::Run& run, int filter) {
    urn_.set(filter, run.is_ready(filter) ? missing(filter) : 0);
  }

  /// The first step towards making a pending filter ready.
  static int ready_guard(const riffle::Run& run, int filter) {
    for (const int guard : run.guards_of(filter)) {
      if (run.is_ready(guard)) return guard;
      if (run.is_pending(guard)) return ready_guard(run, guard);
    }
    return riffle::kNone;
  }

  std::string updated_order_ = "orderer";

  std::vector<bool> is_guard_;
  bool has_guards_ = false;
  bool in_step_ = false;  ///< with the item's residual graph
  std::vector<std::uint8_t> answers_;
  Urn urn_;  ///< the samples that each ready filter lacks
  std::vector<int> guards_;
};

}  // namespace

RIFFLE_PLUGIN(Resample, "resample")

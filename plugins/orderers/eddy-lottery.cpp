// An eddy's lottery: a filter gains a ticket for each item that it receives, and loses one for each
// that it passes on. The tickets won in one window are those drawn from in the next. Dividing by
// the cost stands in for the back-pressure of a slow operator's queue. Each query has its own eddy.
#include <common/pipeline.hpp>
#include <riffle/orderer.hpp>
#include <vector>

namespace {

class EddyLottery : public riffle::Orderer {
 public:
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Draws the next filter by the items that it lately dropped, over its cost";
    plugin.citation = "Avnur and Hellerstein, SIGMOD 2000";
    plugin.interleaves = true;
    plugin.param("batch", batch_, "Items in a window of tickets").at_least(1);
  }

  void start(riffle::Run& run) override {
    for (int query = 0; query < run.query_count(); ++query) {
      tickets_.emplace_back(run.filters_of(query).size());
    }
  }

  void item_begins(riffle::Run& /*run*/) override { query_ = 0; }
  void item_resumes(riffle::Run& run) override { item_begins(run); }

  void item_ends(riffle::Run& run) override {
    if ((run.items_seen() + 1) % batch_ != 0) return;
    for (std::vector<Tickets>& eddy : tickets_) {
      for (Tickets& tickets : eddy) tickets.banked = std::exchange(tickets.escrow, 0);
    }
  }

  int pick(riffle::Run& run) override {
    while (!run.is_open(query_)) ++query_;
    const auto filters = run.filters_of(query_);
    weights_.assign(filters.size(), 0);
    for (std::size_t member = 0; member < filters.size(); ++member) {
      if (!run.is_ready(filters[member])) continue;
      weights_[member] =
          riffle::common::drop_rate(tickets_[query_][member].banked + 1, run.cost(filters[member]));
    }
    const int winner = run.random().weighted(weights_);
    winner_[run] = &tickets_[query_][winner];
    return filters[winner];
  }

  void outcome_arrives(riffle::Run& run, const riffle::Evaluation& evaluation) override {
    // Null when the updater made the pick or the probe.
    Tickets* const winner = std::exchange(winner_[run], nullptr);
    if (winner != nullptr && evaluation.outcome == riffle::Outcome::False) ++winner->escrow;
  }

 private:
  struct Tickets {
    double banked = 0;
    double escrow = 0;
  };

  int batch_ = 1000;

  std::vector<std::vector<Tickets>> tickets_;  ///< by query, then filter as written
  std::vector<double> weights_;
  riffle::PerItem<Tickets*> winner_;
  int query_ = 0;
};

}  // namespace

RIFFLE_PLUGIN(EddyLottery, "eddy-lottery")

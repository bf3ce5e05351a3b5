// A multiway join of windowed streams in two phases. An arriving tuple first probes the other
// windows, each of which may drop it; these probes are the filters of its stream's query. If none
// does, the output phase, a last filter guarded by them all, builds the results.
#include <cmath>
#include <memory>
#include <optional>
#include <riffle/workload.hpp>
#include <string>

#include "arrival.hpp"

namespace riffle::mjoin {
namespace {

constexpr int kMaxStreams = 20;
constexpr std::int64_t kMaxResults = 1'000'000;

class MJoin : public Workload {
 public:
  void declare(Declaration& plugin) override {
    plugin.summary = "A multiway hash join of windowed streams, whose probes the orderer orders";
    plugin.citation = "Babu, Motwani, Munagala, Nishizawa and Widom, SIGMOD 2004";
    plugin.param("items", items_, "Tuples of all streams together").within(0, 1e15);
    plugin.param("streams", streams_, "Number of streams, called s0, s1, ...")
        .within(2, kMaxStreams);
    plugin
        .param("graph", shape_,
               "All streams on one attribute; s0 with each other stream; or a tree of streams")
        .one_of({"clique", "star", "acyclic"});
    plugin
        .param("parents", parents_,
               "acyclic: the earlier stream that each of s1, s2, ... joins; by default random")
        .at_least(0);
    plugin.param("window", window_, "Tuples in each stream's window").within(1, 100'000);
    plugin.param("rates", rates_, "Each stream's relative rate of arrival; by default equal")
        .above(0);
    plugin.param("keys", keys_, "Range of the number of keys that a stream has for an attribute")
        .at_least(1);
    plugin.param("cost", cost_, "Range of the windows' costs for one hash lookup").at_least(0);
    plugin.param("measured", measured_, "Charge seconds on the clock in place of those costs");
    plugin
        .param("every", every_, "Items between new draws of the numbers of keys; by default never")
        .at_least(1);
  }

  void open(Setup& setup) override {
    check(setup);
    shape_random_ = setup.random().fork();
    for (int stream = 0; stream < streams_; ++stream) {
      lookup_costs_.push_back(shape_random_.uniform(cost_.low, cost_.high));
    }
    graph_ = shape_ == "clique" ? JoinGraph::clique(streams_) : JoinGraph::tree(parents());
    if (!rates_) rates_.emplace(streams_, 1.0);
    for (int stream = 0; stream < streams_; ++stream) add_query(setup, stream);
    declare_tables(setup);
    setup.selects_queries();
    setup.length(items_);
  }

  Batch next(Context& context) override {
    if (next_item_ == items_) return Batch::end();
    auto segment = std::make_shared<Segment>(streams_, graph_->attributes(), window_);
    if (last_segment_) segment->continue_from(*last_segment_);
    // At least as many rows as were copied, so that copying costs a constant for each item.
    Batch batch(std::min<std::int64_t>(items_ - next_item_, batch_rows()));
    for (int row = 0; row < batch_rows() && next_item_ < items_; ++row, ++next_item_) {
      if (next_item_ % every_.value_or(items_) == 0) draw_key_counts();
      const int stream = context.random().weighted(*rates_);
      segment->arrive(stream, draw_tuple(context.random(), stream));
      batch.add_applicable({&stream, 1});
    }
    last_segment_ = segment;
    batch.attach(std::move(segment));
    return batch;
  }

  Result evaluate(int filter, const Item& item) override {
    const Segment& segment = item.attachment<Segment>();
    const std::vector<Step>& steps = steps_[segment.stream_of(item.row())];
    if (std::exchange(arrival_item_, item.index()) != item.index()) {
      arrival_.emplace(segment, item.row(), steps, lookup_costs_);
    }
    const int step = filter % streams_;
    const Arrival::Work work =
        step < std::ssize(steps) ? arrival_->probe(steps[step]) : output(segment, item.index());
    return measured_ ? Result(work.found) : Result(work.found).costing(work.cost);
  }

 private:
  static std::string name(int stream) { return "s" + std::to_string(stream); }
  int batch_rows() const { return std::max(1024, streams_ * window_); }

  void check(const Setup& setup) const {
    if (setup.has_user_queries()) {
      throw BadInput("a join has one query for each stream, and no others; remove [queries]");
    }
    if (rates_ && std::ssize(*rates_) != streams_) {
      throw BadInput("give one rate for each of the " + std::to_string(streams_) + " streams",
                     "rates");
    }
    if (std::pow(static_cast<double>(window_) / keys_.low, streams_ - 1) > kMaxResults) {
      throw BadInput("one tuple could have over " + std::to_string(kMaxResults) +
                         " results; raise \"keys\", or lower \"window\" or \"streams\"",
                     "keys");
    }
    if (!parents_) return;
    if (shape_ != "acyclic") throw BadInput("\"parents\" needs graph = \"acyclic\"", "parents");
    if (std::ssize(*parents_) != streams_ - 1) {
      throw BadInput("give one parent for each of s1 to " + name(streams_ - 1), "parents");
    }
    for (int stream = 1; stream < streams_; ++stream) {
      if ((*parents_)[stream - 1] < stream) continue;
      throw BadInput("the parent of " + name(stream) + " must be an earlier stream, below " +
                         std::to_string(stream),
                     "parents");
    }
  }

  std::vector<int> parents() {
    if (parents_) return *parents_;
    std::vector<int> drawn;
    for (int stream = 1; stream < streams_; ++stream) {
      drawn.push_back(shape_ == "star" ? 0 : shape_random_.below(stream));
    }
    return drawn;
  }

  /// Each stream has `streams_` filters: its steps, then its output phase.
  void add_query(const Setup& setup, int root) {
    std::vector<int> filter_of(streams_);
    std::vector<int> filters;
    for (const Step& step : steps_.emplace_back(graph_->steps_from(root))) {
      FilterSpec probe{.name = name(root) + "-probes-" + name(step.stream)};
      if (step.from != root) probe.guards = {filter_of[step.from]};
      filters.push_back(filter_of[step.stream] = setup.add_filter(probe));
    }
    filters.push_back(setup.add_filter({.name = name(root) + "-output", .guards = filters}));
    setup.add_query(name(root), filters);
  }

  void declare_tables(const Context& context) {
    const TableColumn stream_column{"stream", "The stream, which is a row of /queries", "", true};
    std::vector<TableColumn> keys{stream_column};
    for (int attribute = 0; attribute < graph_->attributes(); ++attribute) {
      keys.push_back({"key" + std::to_string(attribute),
                      "The tuple's key, or -1 if its stream lacks this attribute", "", true});
    }
    tuples_ =
        context.table({.name = "tuples",
                       .description = "Every tuple; streams that share an attribute join on it",
                       .columns = keys,
                       .detail = true,
                       .truth = true});
    key_counts_table_ =
        context.table({.name = "keys",
                       .description = "How many keys a stream draws from, from this item on",
                       .columns = {stream_column,
                                   {"attribute", "An attribute that the stream has", "", true},
                                   {"count", "Keys are uniform from 0 to count - 1", "", true}},
                       .truth = true});
    std::vector<TableColumn> parts;
    parts.reserve(streams_);
    for (int stream = 0; stream < streams_; ++stream) {
      parts.push_back(
          {name(stream), "The item that is this stream's part of the result", "", true});
    }
    results_ = context.table({.name = "output",
                              .description = "Each result, at the item that completed it",
                              .columns = parts,
                              .detail = true});
  }

  void draw_key_counts() {
    key_counts_.assign(streams_, std::vector<int>(graph_->attributes()));
    for (int stream = 0; stream < streams_; ++stream) {
      for (int attribute = 0; attribute < graph_->attributes(); ++attribute) {
        if (!graph_->has(stream, attribute)) continue;
        const int count = shape_random_.between(keys_.low, keys_.high);
        key_counts_[stream][attribute] = count;
        key_counts_table_.add(next_item_,
                              {static_cast<double>(stream), static_cast<double>(attribute),
                               static_cast<double>(count)});
      }
    }
  }

  Tuple draw_tuple(Random& random, int stream) {
    Tuple tuple{next_item_, key_counts_[stream]};
    for (int& key : tuple.keys) key = key > 0 ? random.below(key) : kNoKey;
    row_.assign(1, stream);
    row_.insert(row_.end(), tuple.keys.begin(), tuple.keys.end());
    tuples_.add(next_item_, row_);
    return tuple;
  }

  Arrival::Work output(const Segment& segment, std::int64_t item) {
    row_.resize(streams_);
    return arrival_->output([&](const std::vector<int>& places) {
      for (int stream = 0; stream < streams_; ++stream) {
        row_[stream] = static_cast<double>(segment.tuple(stream, places[stream]).item);
      }
      results_.add(item, row_);
    });
  }

  std::int64_t items_ = 100'000;
  int streams_ = 5;
  std::string shape_ = "clique";
  std::optional<std::vector<int>> parents_;
  int window_ = 200;
  std::optional<std::vector<double>> rates_;
  Range<int> keys_{150, 1000};
  Range<double> cost_{1, 10};
  bool measured_ = false;
  std::optional<std::int64_t> every_;

  Random shape_random_;
  std::optional<JoinGraph> graph_;
  std::vector<std::vector<Step>> steps_;      ///< by arriving stream
  std::vector<double> lookup_costs_;          ///< by stream
  std::vector<std::vector<int>> key_counts_;  ///< by stream, then attribute; 0 if it lacks it
  std::int64_t next_item_ = 0;
  std::shared_ptr<const Segment> last_segment_;
  std::optional<Arrival> arrival_;
  std::int64_t arrival_item_ = kNone;
  Table tuples_;
  Table key_counts_table_;
  Table results_;
  std::vector<double> row_;
};

}  // namespace
}  // namespace riffle::mjoin

RIFFLE_PLUGIN(riffle::mjoin::MJoin, "mjoin")

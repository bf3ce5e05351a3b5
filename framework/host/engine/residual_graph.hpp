// What is left to decide for one item, kept current as outcomes arrive.
#pragma once

#include <cstdint>
#include <functional>
#include <riffle/formula.hpp>
#include <span>
#include <vector>

#include "engine/graph_arrays.hpp"

namespace riffle::host {

/// The graph before any outcome, which all items share.
struct WholeGraph {
  explicit WholeGraph(const Problem& problem);

  const Problem& problem;
  GraphArrays arrays;
  const EdgeCounts counts;
  /// Whether anyone reads E^F. To keep it, each true outcome must visit all of its queries'
  /// filters.
  bool keeps_open_edges = true;
  // Scratch space, which holds nothing from one call to the next.
  std::vector<EdgeLoss> losses;
  std::vector<std::uint8_t> applies;
  std::vector<std::uint8_t> matters;  ///< for each filter; all zero between calls
  Residue residue;
};

class ResidualGraph {
 public:
  explicit ResidualGraph(WholeGraph& whole);

  /// Starts an item to which every query applies.
  void reset();
  /// Starts an item to which only these apply. A filter that only serves the others is blocked.
  void reset(std::span<const std::int32_t> applicable);
  /// Takes the outcome of a pending filter, and prunes.
  void apply(int filter, std::uint8_t outcome);

  /// Closes open queries as blocked, before any outcome. Their filters can still be probed.
  void skip(std::span<const std::int32_t> queries);
  /// Of a skipped query: a filter that could still change it, or RIFFLE_NONE. It has the least
  /// `price`, which is given the outcome that would help to decide its group.
  int next_needed(int query, const std::function<double(int filter, bool outcome)>& price);
  /// Gives a skipped query its answer, if the outcomes prove one.
  bool answer_if_proved(int query);

  bool decided() const { return open_count_ == 0; }
  std::uint8_t outcome(int filter) const { return now_.outcome[filter]; }
  std::uint8_t answer(int query) const { return now_.answer[query]; }
  bool is_ready(int filter) const {
    return outcome(filter) == RIFFLE_PENDING && now_.open_queries[filter] > 0 &&
           now_.unmet_guards[filter] == 0;
  }
  /// Why is_ready is false, to end a sentence.
  const char* why_not_ready(int filter) const;
  /// The queries that ended true, and in error, each ascending. Call it once decided.
  void sort_answers();
  std::span<const std::int32_t> matches() const { return matches_; }
  std::span<const std::int32_t> errors() const { return errors_; }

  /// Points the state at the graph's arrays, which never move.
  void expose(riffle_state& state) const;

 private:
  /// The filter's open queries, in scratch space.
  std::span<EdgeLoss> open_queries_of(int filter);
  void close(std::span<EdgeLoss> queries, std::uint8_t answer);
  void remove_edges(int filter, bool taint);
  void block_dependents(int filter);
  /// Leaves what is left of the query in the scratch space.
  Outcome simplified(int query);
  void set_answer(int query, Outcome answer);
  void simplify_queries_of(int filter);
  /// Leaves the query those of its edges that are marked in `matters`, and clears the marks.
  void keep_marked_edges(int query, int edges);

  const Problem& problem_;
  WholeGraph& whole_;
  GraphArrays now_;
  int open_count_ = 0;
  std::vector<std::int32_t> matches_;
  std::vector<std::int32_t> errors_;
};

}  // namespace riffle::host

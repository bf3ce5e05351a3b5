// Answers as many items as it can, by taking the shortest texts first. It learns nothing about
// matches, so it shows how much of a shedder's recall comes from cost alone.
#include <algorithm>
#include <common/linear_cost.hpp>
#include <numeric>

namespace {

class ShortestFirst : public riffle::Shedder {
  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "The texts with the fewest tokens first, while the next one fits";
    plugin.interleaves = true;
  }

  void check(riffle::Window& window) override { window.require_text(); }

  void window_begins(riffle::Window& window) override {
    tokens_ = riffle::common::count_tokens(window);
    waiting_.resize(window.size());
    std::iota(waiting_.rbegin(), waiting_.rend(), 0);
    std::ranges::stable_sort(waiting_, std::greater(), [&](int at) { return tokens_[at]; });
  }

  int next(riffle::Window& window) override {
    const int position = waiting_.back();
    const bool first = std::ssize(waiting_) == window.size();
    const bool fits = riffle::common::fits(cost_.predict(tokens_[position]), window.time_left());
    if (!first && !fits) return riffle::kNone;
    waiting_.pop_back();
    return position;
  }

  void item_ends(riffle::Window& /*window*/, const riffle::Answer& answer) override {
    cost_.add(tokens_[answer.position], answer.time);
  }

  riffle::common::LinearCost cost_;
  std::vector<int> tokens_;
  std::vector<int> waiting_;
};

}  // namespace

RIFFLE_PLUGIN(ShortestFirst, "shortest-first")

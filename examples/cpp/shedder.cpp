// There is no time for the whole window: which items first? Those with a word that often matched.
#include <algorithm>
#include <riffle/shedder.hpp>
#include <sstream>

class BestWord : public riffle::Shedder {
  struct Tally {
    double matches = 0;
    double items = 0;
  };

  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Takes first the items that have a word with a high rate of matches";
    plugin.param("doubt", doubt_, "Items without a match that every word starts with").above(0);
  }

  void check(riffle::Window& window) override { window.require_text(); }

  void window_begins(riffle::Window& window) override {
    queue_.clear();
    for (int position = 0; position < window.size(); ++position) {
      double best = 0;
      for (const Tally* word : words_of(window.text(position)))
        best = std::max(best, word->matches / (word->items + doubt_));
      queue_.emplace_back(best, position);
    }
    std::sort(queue_.begin(), queue_.end());
  }

  int next(riffle::Window& /*window*/) override {
    const int position = queue_.back().second;
    queue_.pop_back();
    return position;
  }

  void item_ends(riffle::Window& window, const riffle::Answer& answer) override {
    if (!answer.observed()) return;
    for (Tally* word : words_of(window.text(answer.position))) {
      word->matches += answer.matched() ? 1 : 0;
      word->items += 1;
    }
  }

  std::vector<Tally*> words_of(std::string_view text) {
    std::vector<Tally*> found;
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;)
      found.push_back(&tallies_[std::hash<std::string>()(word) % tallies_.size()]);
    return found;
  }

  double doubt_ = 5;
  std::vector<Tally> tallies_ = std::vector<Tally>(1 << 16);  // hashed, so memory stays flat
  std::vector<std::pair<double, int>> queue_;                 // the best last
};

RIFFLE_PLUGIN(BestWord, "best-word")

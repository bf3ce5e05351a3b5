// Some matches may be given up: which queries are worth answering? Those that have matched items
// with one of this item's words.
#include <algorithm>
#include <riffle/gate.hpp>
#include <sstream>

class KnownWord : public riffle::Gate {
  struct Tally {
    double matches = 0;
    double items = 0;
  };

  void declare(riffle::Declaration& plugin) override {
    plugin.summary = "Answers a query if one of the item's words has often matched it";
    plugin.param("enough", enough_, "The rate of matches that makes a word tell").within(0, 1);
  }

  void check(riffle::Run& run) override { text_ = run.field("text"); }

  void item_begins(riffle::Run& /*run*/) override {
    words_.clear();
    std::istringstream words{std::string(text_.read().text())};
    for (std::string word; words >> word;) words_.push_back(std::hash<std::string>()(word));
  }

  // The host raises a chance of 0 as far as the promise needs, so there is always more to learn.
  double chance(riffle::Run& /*run*/, int query) override {
    const auto tells = [&](std::size_t word) {
      return tally(word, query).matches >= enough_ * tally(word, query).items;
    };
    return std::ranges::any_of(words_, tells) ? 1 : 0;
  }

  void item_ends(riffle::Run& run) override {
    for (int query = 0; query < run.query_count(); ++query) {
      if (run.answer(query) == riffle::Outcome::Blocked) continue;  // it was skipped
      for (const std::size_t word : words_) {
        tally(word, query).matches += run.answer(query) == riffle::Outcome::True ? 1 : 0;
        tally(word, query).items += 1;
      }
    }
  }

  Tally& tally(std::size_t word, int query) { return tallies_[(word + query) % tallies_.size()]; }

  double enough_ = 0.4;
  riffle::Field text_;
  std::vector<std::size_t> words_;
  std::vector<Tally> tallies_ = std::vector<Tally>(1 << 18);  // hashed, so memory stays flat
};

RIFFLE_PLUGIN(KnownWord, "known-word")

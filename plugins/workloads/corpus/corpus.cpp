// Draws windows of labelled texts to a schedule of overload rates and shares of positives, after a
// warm-up from a separate training pool. Its one filter gives each text's label, at the text's
// cost.
#include <algorithm>
#include <common/words.hpp>
#include <riffle/workload.hpp>
#include <unordered_set>

#include "pool.hpp"

namespace riffle::corpus {
namespace {

using Documents = std::vector<const Document*>;

class Corpus : public Workload {
  void declare(Declaration& plugin) override {
    plugin.summary = "Windows of labelled texts, drawn to a schedule of overload and drift";
    plugin.param("path", selection_.source.path, "A table, or a trace that kept the texts")
        .path()
        .required();
    plugin.param("text", selection_.text, "The column of texts");
    plugin.param("label", selection_.label, "The column of labels; in a trace, the filter");
    plugin.param("positive", selection_.positive, "The labels that count as a match");
    plugin.param("cost", selection_.cost,
                 "A column of costs, or a trace's feature; without it, the trace's own costs, or "
                 "else base_cost + tokens");
    plugin.param("base_cost", base_cost_, "The cost of an empty text").at_least(0);
    plugin.param("max_tokens", max_tokens_, "The most tokens that are charged for").at_least(0);
    plugin.param("capacity", capacity_, "W: the items in a window with no overload").within(1, 1e6);
    plugin
        .param("deadline", deadline_,
               "Scales the costs so that `capacity` average items take this long")
        .above(0);
    plugin
        .param("rates", rates_,
               "Overload rates r of successive windows, repeated; each has W (1 + r) items")
        .within(-1, 1000);
    plugin
        .param("share", share_,
               "The share of positives in the training pool and the windows; else the corpus's own")
        .within(0, 1);
    plugin.param("shares", shares_, "The shares of successive windows instead, repeated")
        .within(0, 1);
    plugin.param("drift", drift_, "Or a range from which each window draws its share").within(0, 1);
    plugin.param("train", train_, "Items in the training pool, which is at most half of the corpus")
        .within(0, 1e7);
    plugin.param("warmup", warmup_,
                 "Whether the training pool comes first, as a warm-up; else it is left out");
    plugin.param("windows", windows_, "How many; without it, until the test pool cannot fill one")
        .at_least(0);
    plugin.param("reuse", reuse_,
                 "Whether to refill the test pool then, which lets a learner meet a text twice");
    selection_.source.options.declare(plugin);
  }

  void open(Setup& setup) override {
    if (!shares_.empty() && drift_) throw BadInput("give shares or drift, not both", "drift");
    if (reuse_ && !windows_)
      throw BadInput("with reuse the stream has no end; add windows = N", "reuse");
    if (rates_.empty() || (!windows_ && size_at(*std::ranges::max_element(rates_)) == 0))
      throw BadInput("give at least one rate at which a window has an item", "rates");
    selection_.source.warning = [&setup](const std::string& message) { setup.warn(message); };
    setup.columns({{"text", Value::Type::Text}});
    setup.ends_windows();
    setup.add_query(selection_.label, std::array{setup.add_filter({selection_.label})});
    declare_truth(setup);

    // Read here, so that a missing column or too small a corpus is refused before any work.
    documents_ = is_trace(selection_.source.path) ? read_trace(selection_) : read_table(selection_);
    remove_repeats();
    for (const Document& document : documents_) unused_.add(document);
    if (!documents_.empty() && unused_.count(true) == 0)
      setup.warn("no label counts as a match; list those that should in `positive`");
    set_costs();
    const Documents training =
        unused_.draw(std::min(train_, unused_.largest(share_) / 2), share_, setup.random());
    test_pool_ = unused_;
    if (warmup_ && !training.empty()) begin(training, kUnknown);
    require_one_window();
  }

  void declare_truth(const Setup& setup) {
    window_truth_ = setup.table(
        {.name = "windows",
         .description = "Each window drawn, at its first item",
         .columns = {{"size", "Its items", "", true},
                     {"positives", "Those that match", "", true},
                     {"rate", "Its overload rate, or NaN for the warm-up"},
                     {"refills", "How often the test pool was refilled so far", "", true}},
         .truth = true});
    document_truth_ = setup.table(
        {.name = "documents",
         .description = "Each item, shed or not",
         .columns = {{"positive", "1 if it matches", "", true}, {"tokens", "Its length", "", true}},
         .detail = true,
         .truth = true});
  }

  /// Keeps the first of the texts that differ only in case and spacing.
  void remove_repeats() {
    std::unordered_set<std::uint64_t> seen;
    std::erase_if(documents_, [&](const Document& document) {
      std::uint64_t hash = 0;
      common::for_each_word(document.text, [&](std::string_view word) {
        hash = common::scramble(hash + common::hash_word(word));
      });
      return !seen.insert(hash).second;
    });
  }

  void set_costs() {
    double mean = 0;
    for (Document& document : documents_) {
      document.tokens = common::count_tokens(document.text);
      if (std::isnan(document.cost))
        document.cost = base_cost_ + std::min(document.tokens, max_tokens_);
      const double weight = !share_ ? 1.0 : document.positive ? *share_ : 1 - *share_;
      mean += weight * document.cost /
              static_cast<double>(share_ ? unused_.count(document.positive) : unused_.size());
    }
    if (!deadline_ || mean == 0) return;
    for (Document& document : documents_)
      document.cost *= *deadline_ / (mean * static_cast<double>(capacity_));
  }

  void require_one_window() const {
    const std::int64_t most = unused_.largest(shares_.empty() ? share_ : shares_[0]);
    if (documents_.empty() || windows_ == 0 || size_at(rates_[0]) <= most) return;
    throw BadInput("the first window needs " + std::to_string(size_at(rates_[0])) +
                       " items, but the test pool can give " + std::to_string(most) +
                       " at its share of positives; lower capacity, rates or train",
                   "capacity");
  }

  std::int64_t size_at(double rate) const {
    return std::llround(static_cast<double>(capacity_) * (1 + rate));  // equation 14 of Zebra
  }

  /// Returns false at the end.
  bool draw_window(Context& context) {
    if (documents_.empty() || drawn_ == windows_) return false;
    const double rate = rates_[drawn_ % rates_.size()];
    std::optional<double> share = share_;
    if (!shares_.empty()) share = shares_[drawn_ % shares_.size()];
    if (drift_) share = context.random().uniform(drift_->low, drift_->high);
    if (reuse_ && unused_.largest(share) < size_at(rate)) {
      unused_ = test_pool_;
      ++refills_;
    }
    if (unused_.largest(share) < size_at(rate)) {
      if (windows_) {
        context.warn("the test pool cannot fill window " + std::to_string(drawn_ + 1) +
                     ", so the stream ends; lower capacity or windows, or set reuse = true");
      }
      return false;
    }
    ++drawn_;
    begin(unused_.draw(size_at(rate), share, context.random()), rate);
    return true;
  }

  void begin(Documents window, double rate) {
    window_ = std::move(window);
    sent_ = 0;
    open_ = true;
    const auto positives = std::ranges::count(window_, true, &Document::positive);
    window_truth_.add(items_, {static_cast<double>(window_.size()), static_cast<double>(positives),
                               rate, static_cast<double>(refills_)});
  }

  Batch next(Context& context) override {
    if (!open_ && !draw_window(context)) return Batch::end();
    if (sent_ == window_.size()) {
      open_ = false;
      return drawn_ == 0 ? Batch::end_of_warmup() : Batch::end_of_window();
    }
    auto rows = std::make_shared<Documents>();
    ColumnBuilder texts(Value::Type::Text);
    for (std::size_t bytes = 0; sent_ < window_.size() && bytes < kBatchBytes; ++sent_) {
      const Document& document = *rows->emplace_back(window_[sent_]);
      texts.add_text(document.text);
      bytes += document.text.size();
      document_truth_.add(items_++,
                          {document.positive ? 1.0 : 0.0, static_cast<double>(document.tokens)});
    }
    Batch batch(std::ssize(*rows));
    batch.add_column(std::move(texts));
    batch.attach(std::move(rows));
    return batch;
  }

  Result evaluate(int /*filter*/, const Item& item) override {
    const Document& document = *item.attachment<Documents>()[item.row()];
    return Result(document.positive).costing(document.cost);
  }

  Selection selection_;
  double base_cost_ = 10;
  int max_tokens_ = 512;
  std::int64_t capacity_ = 500;
  std::optional<double> deadline_;
  std::vector<double> rates_{0.4};
  std::optional<double> share_;
  std::vector<double> shares_;
  std::optional<Range<double>> drift_;
  std::int64_t train_ = 10'000;
  bool warmup_ = true;
  std::optional<std::int64_t> windows_;
  bool reuse_ = false;

  std::vector<Document> documents_;
  Pool test_pool_;
  Pool unused_;
  std::int64_t drawn_ = 0;
  std::int64_t refills_ = 0;
  std::int64_t items_ = 0;
  Documents window_;
  std::size_t sent_ = 0;
  bool open_ = false;
  Table window_truth_;
  Table document_truth_;
};

}  // namespace
}  // namespace riffle::corpus

RIFFLE_PLUGIN(riffle::corpus::Corpus, "corpus")
